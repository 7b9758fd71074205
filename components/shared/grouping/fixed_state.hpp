#pragma once

#include "components/shared/grouping/aggregates.hpp"

namespace rowturn {

/// An accumulator whose cells each have one `State`, which starts as zero.
template <class State>
class FixedState : public Accumulator {
 public:
  void grow(size_t cells) override {
    marks_.resize(cells, 0);
    states_.resize(cells, State{});
  }
  size_t bytes() const override { return marks_.bytes() + states_.bytes(); }

 protected:
  /// Calls `step(state, mark, row)` for each row, with the cells fetched ahead.
  template <class Step>
  void for_each(std::span<const Row> rows, Cells cells, Step step) {
    constexpr size_t kLookAhead = 48;
    constexpr size_t kCachedBytes = 256 << 10;
    State* states = states_.data();
    uint8_t* marks = marks_.data();
    size_t i = 0;
    for (const size_t end = states_.bytes() > kCachedBytes ? rows.size() : 0; i + kLookAhead < end; ++i) {
      __builtin_prefetch(states + cells[i + kLookAhead], 1);
      __builtin_prefetch(marks + cells[i + kLookAhead], 1);
      step(states[cells[i]], marks[cells[i]], rows[i]);
    }
    for (; i < rows.size(); ++i) step(states[cells[i]], marks[cells[i]], rows[i]);
  }

  /// Calls `fold(state, is_first, row)` for each row whose value is not null.
  template <class Fold>
  void for_each_value(const Column& values, std::span<const Row> rows, Cells cells, Fold fold) {
    ROWTURN_ASSERT(!is_pruned(values));
    for_each(rows, cells,
             [&fold, valid = Validity(values), absent = has_no_values(values)](State& state, uint8_t& mark, Row row) {
               if (valid[row] && !absent) {
                 fold(state, mark < kHasValue, row);
                 mark = kReached | kHasValue;
               } else {
                 mark |= kReached;
               }
             });
  }

  /// A column of `result(state)` for each cell.
  template <class Result>
  Column results(const Type& type, Cells cells, MaskView valid, Result result) const {
    RawVector<decltype(result(states_[0]))> values(cells.size());
    std::ranges::transform(cells, values.begin(),
                           [&, states = states_.data()](size_t cell) { return result(states[cell]); });
    return make_column(type, std::move(values), valid);
  }

  RawVector<State> states_;
};

}  // namespace rowturn
