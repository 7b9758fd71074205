#include "core/data/raw_vector.hpp"

#include <sys/mman.h>

#include <new>

namespace rowturn::blocks {
namespace {

// Large blocks are mapped: they grow without a copy, and their memory goes back to the system at once.
constexpr size_t kHugePage = size_t{2} << 20U;

bool is_mapped(size_t capacity) { return capacity >= kHugePage; }
size_t mapped_size(size_t capacity) { return (capacity + kPadding + kHugePage - 1) / kHugePage * kHugePage; }

void* checked(void* mapping) {
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  return mapping;
}

void* allocate(size_t capacity) {
  if (is_mapped(capacity)) {
    const size_t size = mapped_size(capacity);
    void* block = checked(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    madvise(block, size, MADV_HUGEPAGE);
    return block;
  }
  return ::operator new(capacity + kPadding);
}

}  // namespace

void* grow(void* block, size_t used, size_t capacity, size_t new_capacity) {
  if (is_mapped(capacity)) {
    return checked(mremap(block, mapped_size(capacity), mapped_size(new_capacity), MREMAP_MAYMOVE));
  }
  void* larger = allocate(new_capacity);
  if (used > 0) std::memcpy(larger, block, used);
  release(block, capacity);
  return larger;
}

void release(void* block, size_t capacity) {
  if (block == nullptr) return;
  if (is_mapped(capacity)) {
    munmap(block, mapped_size(capacity));
  } else {
    ::operator delete(block);
  }
}

}  // namespace rowturn::blocks
