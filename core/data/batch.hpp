#pragma once

#include <span>
#include <vector>

#include "core/data/gather.hpp"
#include "core/data/schema.hpp"

namespace rowturn {

/// Where a row began: a file's number in the run's `SourceNames`, above the line within it.
using Origin = int64_t;
constexpr int kLineBits = 40;
constexpr int64_t line_of(Origin origin) { return origin & ((int64_t{1} << kLineBits) - 1); }

/// The origin of each row of a batch. Consecutive lines, the usual case, take no memory.
class Origins {
 public:
  Origins() = default;
  explicit Origins(Origin first) : first_(first) {}
  explicit Origins(Column listed) : listed_(std::move(listed)) {}
  explicit Origins(RawVector<Origin> listed) : listed_(make_column({Kind::int64}, std::move(listed))) {}

  Origin operator[](size_t row) const {
    return listed_ ? listed_->first<Origin>()[row] : first_ + static_cast<Origin>(row);
  }
  Origins slice(size_t first, size_t count) const;
  Origins take(std::span<const Row> rows) const;
  Column column(size_t rows) const;
  Origins compact() const;

 private:
  Origin first_ = 0;
  Column listed_;
};

/// Some rows of one output. The schema belongs to the output, and is known when a node is bound.
struct Batch {
  std::vector<Column> columns;
  size_t rows = 0;
  Origins origins;

  static Batch empty(const Schema& schema);
  /// Joins one or more batches.
  static Batch concatenate(std::span<const Batch> parts);

  Batch slice(size_t first, size_t count) const;
  Batch take(std::span<const Row> picked) const;
  Batch where(MaskView kept) const;
  /// The same rows with other columns.
  Batch with(std::vector<Column> others) const { return {std::move(others), rows, origins}; }
  /// The same rows, keeping little else alive: for batches that will be held.
  Batch compact() const;
  size_t byte_size() const;
};

/// Many batches with the same columns, from which scattered rows can be gathered without joining them.
class ChunkedBatch {
 public:
  /// Returns the number of the new chunk.
  uint32_t add(const Batch& batch);
  /// The first `width` columns of the given rows.
  Batch gather(std::span<const RowRef> refs, size_t width) const;
  const std::vector<ChunkedColumn>& columns() const { return columns_; }
  size_t bytes() const;

 private:
  std::vector<ChunkedColumn> columns_;
  std::vector<Origins> origins_;
};

}  // namespace rowturn
