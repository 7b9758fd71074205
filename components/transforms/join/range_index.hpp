#pragma once

#include "components/transforms/join/join_plan.hpp"
#include "core/data/gather.hpp"

namespace rowturn {

/// Finds the reference rows whose ranges hold an input row's values.
class RangeIndex {
 public:
  /// For each range of the plan: its lower and its upper bounds, or its values, as bytes of the same order.
  static std::vector<Column> bounds_of(const Batch& reference_rows, const JoinPlan& plan);
  static std::vector<Column> values_of(const Batch& input_rows, const JoinPlan& plan);

  /// Adds the bounds of the reference's next chunk.
  void add(std::span<const Column> bounds);
  /// Reorders the rows of one key, which start at `first` among those of all keys, so that they can be searched.
  void index(std::span<RowRef> rows, size_t first);
  /// Sets `found` to the matches among such rows, in the reference's order.
  void find(std::span<const RowRef> rows, size_t first, std::span<const Texts> values, size_t row,
            RawVector<RowRef>& found) const;
  size_t bytes() const;

 private:
  struct Search;

  std::string_view from(RowRef row, size_t range = 0) const { return bounds_[2 * range].text(row); }
  std::string_view to(RowRef row, size_t range = 0) const { return bounds_[2 * range + 1].text(row); }
  RowRef note_furthest(std::span<const RowRef> rows, size_t first);
  void search(std::span<const RowRef> rows, size_t first, const Search& wanted) const;

  std::vector<ChunkedColumn> bounds_;
  RawVector<RowRef> furthest_;  ///< for each row, the one in its subtree with the highest upper bound
};

}  // namespace rowturn
