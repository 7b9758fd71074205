#include "tools/runner/allocator.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>

namespace rowturn {

// NOLINTBEGIN(concurrency-mt-unsafe)
void tune_allocator() {
  // Every chunk frees about a megabyte that the next one needs again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

void fit_allocator_to(size_t memory_limit) {
  constexpr size_t kHeldByAnArena = size_t{32} << 20U;
  constexpr size_t kAmpleLimit = size_t{1} << 30U;
  mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<size_t>(memory_limit / kHeldByAnArena, 2, 1024)));
  // Arrow's own pool is faster for large batches, but holds back tens of megabytes for each thread.
  if (memory_limit < kAmpleLimit) setenv("ARROW_DEFAULT_MEMORY_POOL", "system", 0);
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace rowturn
