#pragma once

#include <atomic>

#include "core/runtime/pipeline.hpp"

namespace rowturn {

/// Bounds a pipeline's working memory: the size of a chunk, of any batch, and the number of chunks under way.
class ChunkSizer {
 public:
  ChunkSizer(const Pipeline& pipeline, const Run& run);

  /// A chunk that should stay in one core's cache however much it grows on its way.
  ChunkSize chunk() const { return {rows_, target_bytes_}; }
  /// Learns from a chunk of `rows` rows whose largest output had `bytes`.
  void learn(size_t rows, size_t bytes);

  /// How many of the rows from `first` on may go to a reader at once. `bytes` are those of the whole batch.
  size_t rows_that_fit(const Batch& batch, size_t bytes, size_t first) const;
  size_t most_morsels() const { return most_morsels_; }

 private:
  size_t largest_batch() const { return 4 * target_bytes_; }

  size_t batch_rows_;
  size_t most_rows_;
  size_t target_bytes_;
  size_t most_morsels_;
  std::atomic<size_t> rows_;
};

}  // namespace rowturn
