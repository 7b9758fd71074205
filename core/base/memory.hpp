#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace rowturn {

/// Bytes in use, and the most that ever were.
class MemoryCounter {
 public:
  size_t used() const { return used_; }
  size_t peak() const { return peak_; }
  void change(size_t from, size_t to) {
    const size_t now = used_ += to - from;
    for (size_t seen = peak_; seen < now && !peak_.compare_exchange_weak(seen, now);) {
    }
  }

 private:
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
};

/// Bytes that a node holds while it waits. They count toward `--memory`, for the node and the run, until this ends.
class MemoryReservation {
 public:
  MemoryReservation() = default;
  MemoryReservation(MemoryCounter& node, MemoryCounter& run) : node_(&node), run_(&run) {}
  MemoryReservation(MemoryReservation&& other) noexcept
      : node_(other.node_), run_(other.run_), bytes_(std::exchange(other.bytes_, 0)) {}
  MemoryReservation& operator=(MemoryReservation&& other) noexcept {
    std::swap(node_, other.node_);
    std::swap(run_, other.run_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryReservation() { set(0); }

  size_t bytes() const { return bytes_; }
  void set(size_t bytes) {
    if (bytes == bytes_) return;
    node_->change(bytes_, bytes);
    run_->change(std::exchange(bytes_, bytes), bytes);
  }

 private:
  MemoryCounter* node_ = nullptr;
  MemoryCounter* run_ = nullptr;
  size_t bytes_ = 0;
};

/// Half of what this process may use: the least of the machine's memory, its control group's limit and its own.
size_t default_memory_limit();

}  // namespace rowturn
