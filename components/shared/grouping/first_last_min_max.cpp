// The aggregates that keep one of their values: none, first, last, min and max.

#include <cmath>

#include "components/shared/grouping/fixed_state.hpp"
#include "core/convert/convert.hpp"
#include "core/data/foreign_type.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

template <class T>
bool precedes(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(b) ? !std::isnan(a) : a < b;
  return a < b;
}

/// Holds values of a fixed width themselves.
template <class T>
class ValuePicker : public FixedState<T> {
 public:
  ValuePicker(Aggregate aggregate, Kind held_as, AggregateTypes types)
      : aggregate_(aggregate), held_as_(held_as), types_(std::move(types)) {}

  void add(const Column& column, std::span<const Row> rows, Cells cells) override {
    const T* values = values_of<T>(column).data();
    const auto put = [values, valid = Validity(column)](T& state, uint8_t& mark, Row row) {
      state = values[row];
      mark = Accumulator::kReached | (valid[row] ? Accumulator::kHasValue : 0);
    };
    if (aggregate_ == Aggregate::first) {
      this->for_each(rows, cells, [put](T& state, uint8_t& mark, Row row) {
        if (mark == 0) put(state, mark, row);
      });
    } else if (aggregate_ == Aggregate::min) {
      this->for_each_value(column, rows, cells, [values](T& state, bool first, Row row) {
        state = first || precedes(values[row], state) ? values[row] : state;
      });
    } else if (aggregate_ == Aggregate::max) {
      this->for_each_value(column, rows, cells, [values](T& state, bool first, Row row) {
        state = first || precedes(state, values[row]) ? values[row] : state;
      });
    } else {
      this->for_each(rows, cells, put);
    }
  }

  Column finish(Cells cells) const override {
    return widen(this->results({held_as_}, cells, this->with_value(cells), [](T value) { return value; }), types_.input,
                 types_.output);
  }

 private:
  Aggregate aggregate_;
  Kind held_as_;
  AggregateTypes types_;
};

/// Holds values of any type by their place in the batches that brought them.
class ReferencePicker : public FixedState<RowRef> {
 public:
  ReferencePicker(Aggregate aggregate, const AggregateTypes& types)
      : aggregate_(aggregate), type_(types.input), output_(types.output), held_(type_) {}

  void add(const Column& values, std::span<const Row> rows, Cells cells) override {
    const auto chunk = static_cast<uint32_t>(held_.chunks());
    RawVector<RowRef*> changed;
    changed.reserve(rows.size());
    const auto choose = [&](RowRef& state, Row row) {
      if (state.chunk != chunk || state.row == kNoRow) changed.push_back(&state);
      state = {chunk, row};
    };
    if (aggregate_ == Aggregate::min || aggregate_ == Aggregate::max) {
      const Texts texts(values);
      for_each_value(values, rows, cells, [&](RowRef& state, bool first, Row row) {
        const int order = first ? 0 : texts[row].compare(state.chunk == chunk ? texts[state.row] : held_.text(state));
        if (first || (aggregate_ == Aggregate::min ? order < 0 : order > 0)) choose(state, row);
      });
    } else {
      for_each(rows, cells, [&, only_first = aggregate_ == Aggregate::first](RowRef& state, uint8_t& mark, Row row) {
        if (!only_first || mark == 0) choose(state, row);
        mark = kReached;
      });
    }
    if (changed.empty()) return;
    held_.add(2 * changed.size() > length(values) ? compact(values) : pull_out(values, changed));
    if (held_.rows() + kRowsPerChunk * held_.chunks() > 2 * states_.size() + kSpareRows) drop_replaced();
  }

  Column finish(Cells cells) const override {
    RawVector<RowRef> refs(cells.size());
    std::ranges::transform(cells, refs.begin(), [states = states_.data()](size_t cell) { return states[cell]; });
    const Column picked = held_.gather(refs);
    return output_ == type_ ? picked : output_.foreign->cast(picked, type_);
  }

  size_t bytes() const override { return FixedState::bytes() + held_.bytes() + held_.chunks() * kColumnOverhead; }

 private:
  static constexpr size_t kRowsPerChunk = 16;
  static constexpr size_t kSpareRows = 1 << 15;

  static Column pull_out(const Column& values, std::span<RowRef* const> states) {
    Rows rows(states.size());
    for (size_t i = 0; i < states.size(); ++i) rows[i] = std::exchange(states[i]->row, static_cast<Row>(i));
    return flatten(take(values, rows));
  }

  /// Lets go of the values that later ones have replaced.
  void drop_replaced() {
    ChunkedColumn kept(type_);
    for (size_t first = 0; first < states_.size(); first += kSpareRows) {
      const std::span<RowRef> states(states_.data() + first, std::min(kSpareRows, states_.size() - first));
      const uint32_t chunk = kept.add(held_.gather(states));
      for (size_t i = 0; i < states.size(); ++i) {
        if (states[i].row != kNoRow) states[i] = {chunk, static_cast<Row>(i)};
      }
    }
    held_ = std::move(kept);
  }

  Aggregate aggregate_;
  Type type_;
  Type output_;  ///< differs for UUIDs, which are ordered as their texts
  ChunkedColumn held_;
};

}  // namespace

std::unique_ptr<Accumulator> make_picker(Aggregate aggregate, const AggregateTypes& types) {
  const Type& input = types.input;
  const Type held{input.foreign ? input.foreign->ticks().value_or(input.kind) : input.kind};
  if (!held.is_number() && !held.is_moment()) return std::make_unique<ReferencePicker>(aggregate, types);
  return with_value_type(held.kind, [&]<class T>(T) -> std::unique_ptr<Accumulator> {
    return std::make_unique<ValuePicker<T>>(aggregate, held.kind, types);
  });
}

}  // namespace rowturn
