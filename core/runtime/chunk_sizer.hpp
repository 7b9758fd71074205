#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace rowturn {

/// Chooses how many rows a source cuts, so that a chunk stays in one core's cache however much it grows on its way.
class ChunkSizer {
 public:
  /// `cells` is the most that one source row can become, and `width` the most columns in any batch.
  /// Chunks that a host gives and `keeps` are larger, since it pays for each batch.
  ChunkSizer(size_t most_rows, double cells, size_t width, bool keeps = false)
      : most_(std::clamp(static_cast<size_t>(kMostCells / cells), size_t{1}, most_rows)),
        target_(std::max(keeps ? kKeptBytes : kCacheBytes, static_cast<double>(width) * kBytesPerColumn)),
        rows_(std::min(most_, std::clamp(static_cast<size_t>(target_ / 8 / cells), size_t{16}, kFirstRows))) {}

  size_t rows() const { return rows_; }

  /// Learns from a chunk of `rows` rows whose heaviest batches had `bytes`.
  void learn(size_t rows, size_t bytes) {
    if (rows == 0) return;
    const double fitting = target_ * static_cast<double>(rows) / static_cast<double>(std::max(bytes, rows));
    rows_ = std::clamp(static_cast<size_t>(fitting), size_t{1}, std::min(most_, 2 * rows_));
  }

 private:
  static constexpr double kCacheBytes = 256 << 10;
  static constexpr double kKeptBytes = 2 << 20;
  /// Each column of a batch has a fixed cost, which wide batches need more rows to spread.
  static constexpr double kBytesPerColumn = 1024;
  /// Bounds memory when sets suddenly become small, and a pivot's output therefore large.
  static constexpr double kMostCells = 16 << 20;
  static constexpr size_t kFirstRows = 1024;

  size_t most_;
  double target_;
  std::atomic<size_t> rows_;
};

}  // namespace rowturn
