#pragma once

#include "components/shared/grouping/layout.hpp"

namespace rowturn {

/// Sets and the state of their cells. Rows are only ever folded in, in order; two states are never merged, so no
/// result depends on where batches were cut.
class SetTable {
 public:
  explicit SetTable(const Layout& layout);

  size_t size() const { return head_starts_.back(); }
  size_t bytes() const;

  /// Adds a set for each of `rows`, with that row's keys.
  void open(const Prepared& prepared, std::span<const Row> rows);
  /// Adds the set of a layout that has no keys.
  void open_without_rows() { open({.heads = {.rows = 1}}, Rows(1, 0)); }
  /// Folds each of `rows` into the set at the same position of `sets`. A faulty row changes no cell, and nor does
  /// one whose cell is taken, which is added to `duplicates`.
  void fold(const Prepared& prepared, std::span<const Row> rows, std::span<const Row> sets, const Faults& faults,
            Rows& duplicates);
  /// The output rows of some sets.
  Batch rows(size_t first, size_t count) const;

 private:
  /// Leaves out faulty rows and duplicates.
  void admit(const Prepared& prepared, Rows& rows, Rows& sets, const Faults& faults, Rows& duplicates);
  Batch heads(size_t first, size_t count) const;
  Column cells_of(size_t measure, size_t first, size_t count) const;

  const Layout& layout_;
  std::vector<Batch> heads_;
  std::vector<size_t> head_starts_{0};
  size_t head_bytes_ = 0;
  bool exclusive_;
  Mask taken_;  ///< for each set and slot, where there are exclusive slots
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

}  // namespace rowturn
