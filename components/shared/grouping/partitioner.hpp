#pragma once

#include "core/operator/spool.hpp"

namespace rowturn {

/// Deals rows out to partitions in a spool, keeping their order. It collects many batches first, so that the pieces
/// that it stores are not tiny.
class Partitioner {
 public:
  using Partition = std::deque<SpooledBatch>;
  static constexpr size_t kFanOut = 64;

  Partitioner(size_t partitions, Spool& spool, const Run& run);

  /// `rows` has the rows of `batch` that go to each partition.
  void add(const Batch& batch, std::span<const Rows> rows);
  std::vector<Partition> finish();

 private:
  void flush();

  Spool& spool_;
  size_t most_bytes_;
  ChunkedBatch waiting_;
  std::vector<RawVector<RowRef>> refs_;
  std::vector<Partition> partitions_;
};

}  // namespace rowturn
