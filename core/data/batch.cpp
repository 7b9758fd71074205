#include "core/data/batch.hpp"

#include <numeric>

namespace rowturn {
namespace {

template <class Change>
std::vector<Column> each_column(const std::vector<Column>& columns, Change change) {
  std::vector<Column> changed(columns.size());
  std::ranges::transform(columns, changed.begin(), change);
  return changed;
}

}  // namespace

Origins Origins::slice(size_t first, size_t count) const {
  return listed_ ? Origins(rowturn::slice(listed_, first, count)) : Origins((*this)[first]);
}

Origins Origins::take(std::span<const Row> rows) const {
  if (listed_) return Origins(rowturn::take(listed_, rows));
  RawVector<Origin> taken(rows.size());
  std::ranges::transform(rows, taken.begin(), [first = first_](Row row) { return first + row; });
  return Origins(std::move(taken));
}

Column Origins::column(size_t rows) const {
  if (listed_) return listed_;
  RawVector<Origin> all(rows);
  std::iota(all.begin(), all.end(), first_);
  return make_column({Kind::int64}, std::move(all));
}

Origins Origins::compact() const { return listed_ ? Origins(rowturn::compact(listed_)) : *this; }

Batch Batch::empty(const Schema& schema) {
  Batch batch;
  for (size_t i = 0; i < schema.size(); ++i) {
    const bool as_before = i > 0 && schema[i].type == schema[i - 1].type;
    batch.columns.push_back(as_before ? batch.columns.back() : make_nulls(schema[i].type, 0));
  }
  return batch;
}

Batch Batch::concatenate(std::span<const Batch> parts) {
  if (parts.size() == 1) return parts[0];
  Batch joined;
  std::vector<Column> pieces(parts.size());
  for (size_t column = 0; column < parts[0].columns.size(); ++column) {
    std::ranges::transform(parts, pieces.begin(), [&](const Batch& part) { return part.columns[column]; });
    joined.columns.push_back(rowturn::concatenate(pieces));
  }
  std::ranges::transform(parts, pieces.begin(), [](const Batch& part) { return part.origins.column(part.rows); });
  joined.origins = Origins(rowturn::concatenate(pieces));
  for (const Batch& part : parts) joined.rows += part.rows;
  return joined;
}

Batch Batch::slice(size_t first, size_t count) const {
  return {each_column(columns, [&](const Column& column) { return rowturn::slice(column, first, count); }), count,
          origins.slice(first, count)};
}

Batch Batch::take(std::span<const Row> picked) const {
  return {each_column(columns, [&](const Column& column) { return rowturn::take(column, picked); }), picked.size(),
          origins.take(picked)};
}

Batch Batch::where(MaskView kept) const {
  const Rows picked = rows_where(kept);
  return picked.size() == rows ? *this : take(picked);
}

Batch Batch::compact() const { return {each_column(columns, rowturn::compact), rows, origins.compact()}; }

size_t Batch::byte_size() const {
  size_t bytes = 0;
  for (const Column& column : columns) bytes += rowturn::byte_size(column);
  return bytes;
}

uint32_t ChunkedBatch::add(const Batch& batch) {
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (origins_.empty()) columns_.emplace_back(Type());
    columns_[i].add(batch.columns[i]);
  }
  origins_.push_back(batch.origins);
  return origins_.size() - 1;
}

Batch ChunkedBatch::gather(std::span<const RowRef> refs, size_t width) const {
  RawVector<Origin> origins(refs.size());
  std::ranges::transform(refs, origins.begin(), [&](RowRef ref) { return origins_[ref.chunk][ref.row]; });
  Batch batch{{}, refs.size(), Origins(std::move(origins))};
  for (size_t i = 0; i < width; ++i) batch.columns.push_back(columns_[i].gather(refs));
  return batch;
}

size_t ChunkedBatch::bytes() const {
  size_t total = 0;
  for (const ChunkedColumn& column : columns_) total += column.bytes() + column.chunks() * kColumnOverhead;
  return total;
}

}  // namespace rowturn
