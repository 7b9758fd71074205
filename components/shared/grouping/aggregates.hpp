#pragma once

#include <memory>
#include <span>

#include "core/data/column.hpp"
#include "core/data/schema.hpp"

namespace rowturn {

enum class Aggregate : uint8_t {
  none,
  first,
  last,
  sum,
  min,
  max,
  avg,
  count,
  count_distinct,
  selectivity,
  group_concat,
  concat_distinct,
  var_samp,
  var_pop,
  stddev_samp,
  stddev_pop,
};
std::span<const std::string_view> choices(Aggregate);

/// The type that values are widened to before they are added, and the type of the result.
struct AggregateTypes {
  Type input;
  Type output;
};
/// Refuses a column that the aggregate cannot take.
AggregateTypes aggregate_types(Aggregate aggregate, const Field& values);
/// Whether a cell's state can grow with every row.
bool keeps_every_value(Aggregate aggregate);

using Cells = std::span<const size_t>;

/// The state of one aggregate in many cells.
class Accumulator {
 public:
  static std::unique_ptr<Accumulator> make(Aggregate aggregate, const AggregateTypes& types);
  virtual ~Accumulator() = default;

  /// Adds cells that no row has reached.
  virtual void grow(size_t cells) = 0;
  /// Folds the value of each of `rows` into the cell at the same position of `cells`, in order.
  virtual void add(const Column& values, std::span<const Row> rows, Cells cells) = 0;
  /// Throws if a sum does not fit its type.
  virtual Column finish(Cells cells) const = 0;
  virtual size_t bytes() const = 0;
  bool reached(size_t cell) const { return marks_[cell] != 0; }

 protected:
  static constexpr uint8_t kReached = 1;
  static constexpr uint8_t kHasValue = 2;
  /// Which of the cells hold a value.
  Mask with_value(Cells cells) const;

  RawVector<uint8_t> marks_;
};

// The three families behind `Accumulator::make`.
std::unique_ptr<Accumulator> make_picker(Aggregate aggregate, const AggregateTypes& types);
std::unique_ptr<Accumulator> make_calculator(Aggregate aggregate, const AggregateTypes& types);
std::unique_ptr<Accumulator> make_collector(Aggregate aggregate, const AggregateTypes& types);

}  // namespace rowturn
