// The rows of a key are sorted by the lower bound of the first range, and read as a balanced tree whose root is the
// middle one. Each knows the highest upper bound below it, so a search skips every subtree that ends before the value
// or starts after it. Further ranges are tested on what that finds.

#include "components/transforms/join/range_index.hpp"

#include "core/convert/convert.hpp"

namespace rowturn {
namespace {

Column ordered_bytes(const Column& column, const Type& own, const Type& common, bool nulls_first) {
  const KeyPart part{.column = widen(column, own, common), .type = common, .nulls_first = nulls_first};
  return encode_keys({&part, 1}, length(column));
}

}  // namespace

struct RangeIndex::Search {
  std::span<const Texts> values;
  size_t row;
  RawVector<RowRef>& found;
};

std::vector<Column> RangeIndex::bounds_of(const Batch& reference_rows, const JoinPlan& plan) {
  std::vector<Column> bounds;
  for (const JoinPlan::Range& range : plan.ranges) {
    // A null bound is open: below every value, or above it.
    bounds.push_back(
        ordered_bytes(reference_rows.columns[range.from], plan.reference[range.from].type, range.type, true));
    bounds.push_back(ordered_bytes(reference_rows.columns[range.to], plan.reference[range.to].type, range.type, false));
  }
  return bounds;
}

std::vector<Column> RangeIndex::values_of(const Batch& input_rows, const JoinPlan& plan) {
  std::vector<Column> values;
  for (const JoinPlan::Range& range : plan.ranges) {
    // A null value comes last, and so lies below no upper bound.
    values.push_back(ordered_bytes(input_rows.columns[range.input], plan.input[range.input].type, range.type, false));
  }
  return values;
}

void RangeIndex::add(std::span<const Column> bounds) {
  while (bounds_.size() < bounds.size()) bounds_.emplace_back(Type());
  for (size_t i = 0; i < bounds.size(); ++i) bounds_[i].add(bounds[i]);
}

size_t RangeIndex::bytes() const {
  size_t total = bounds_.empty() ? 0 : bounds_[0].rows() * sizeof(RowRef);
  for (const ChunkedColumn& column : bounds_) total += column.bytes();
  return total;
}

void RangeIndex::index(std::span<RowRef> rows, size_t first) {
  std::ranges::sort(rows, {}, [&](RowRef row) { return from(row); });
  furthest_.resize(first + rows.size());
  note_furthest(rows, first);
}

RowRef RangeIndex::note_furthest(std::span<const RowRef> rows, size_t first) {
  const size_t middle = rows.size() / 2;
  RowRef furthest = rows[middle];
  const auto consider = [&](std::span<const RowRef> subtree, size_t start) {
    if (subtree.empty()) return;
    const RowRef other = note_furthest(subtree, start);
    if (to(other) > to(furthest)) furthest = other;
  };
  consider(rows.first(middle), first);
  consider(rows.subspan(middle + 1), first + middle + 1);
  return furthest_[first + middle] = furthest;
}

void RangeIndex::search(std::span<const RowRef> rows, size_t first, const Search& wanted) const {
  const size_t middle = rows.size() / 2;
  const std::string_view value = wanted.values[0][wanted.row];
  if (rows.empty() || to(furthest_[first + middle]) <= value) return;
  search(rows.first(middle), first, wanted);
  const RowRef row = rows[middle];
  if (from(row) > value) return;
  bool holds = value < to(row);
  for (size_t range = 1; holds && range < wanted.values.size(); ++range) {
    const std::string_view other = wanted.values[range][wanted.row];
    holds = from(row, range) <= other && other < to(row, range);
  }
  if (holds) wanted.found.push_back(row);
  search(rows.subspan(middle + 1), first + middle + 1, wanted);
}

void RangeIndex::find(std::span<const RowRef> rows, size_t first, std::span<const Texts> values, size_t row,
                      RawVector<RowRef>& found) const {
  found.clear();
  search(rows, first, {values, row, found});
  std::ranges::sort(found, {}, [](RowRef match) { return std::pair(match.chunk, match.row); });
}

}  // namespace rowturn
