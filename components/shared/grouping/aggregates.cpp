#include "components/shared/grouping/aggregates.hpp"

#include <array>

#include "core/base/errors.hpp"
#include "core/data/foreign_type.hpp"

namespace rowturn {

std::span<const std::string_view> choices(Aggregate) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"none", "first", "last", "sum", "min", "max", "avg", "count", "count_distinct", "selectivity", "group_concat",
       "concat_distinct", "var_samp", "var_pop", "stddev_samp", "stddev_pop"});
  return kNames;
}

bool keeps_every_value(Aggregate aggregate) {
  return aggregate >= Aggregate::count_distinct && aggregate <= Aggregate::concat_distinct;
}

AggregateTypes aggregate_types(Aggregate aggregate, const Field& values) {
  const Type& type = values.type;
  switch (aggregate) {
    case Aggregate::none:
    case Aggregate::first:
    case Aggregate::last: return {type, type};
    case Aggregate::count:
    case Aggregate::count_distinct: return {type, {Kind::int64}};
    case Aggregate::selectivity: return {type, {Kind::float64}};
    case Aggregate::group_concat:
    case Aggregate::concat_distinct: return {type, {Kind::string}};
    default: break;
  }
  require_declared(values, fmt::format("take the {} of", name_of(aggregate)));
  const Type native = type.is_null() ? Type{Kind::int64} : type.native();
  const bool orders = aggregate == Aggregate::min || aggregate == Aggregate::max;
  if (const Type own = type.working(); orders && own.kind == Kind::other && own.foreign) {
    if (own.foreign->ticks()) return {own, own};
    if (own.is_uuid()) return {native, own};
  }
  if (orders ? native.kind == Kind::other : !native.is_number()) {
    refuse("cannot take the {} of {}, which is {}; convert it with {}", name_of(aggregate), quote(values.name),
           type.name(), Setting{"as"});
  }
  if (orders) return {native.kind == Kind::boolean ? Type{Kind::int32} : native, native};
  const Type input = native.is_integer() ? Type{Kind::int64} : native;
  if (aggregate != Aggregate::sum) return {input, {Kind::float64}};
  return {input, input.kind == Kind::decimal ? Type::decimal(kMaxPrecision, input.scale) : input};
}

std::unique_ptr<Accumulator> Accumulator::make(Aggregate aggregate, const AggregateTypes& types) {
  if (keeps_every_value(aggregate)) return make_collector(aggregate, types);
  const bool picks = aggregate <= Aggregate::last || aggregate == Aggregate::min || aggregate == Aggregate::max;
  return picks ? make_picker(aggregate, types) : make_calculator(aggregate, types);
}

Mask Accumulator::with_value(Cells cells) const {
  Mask valid(cells.size());
  std::ranges::transform(cells, valid.begin(),
                         [marks = marks_.data()](size_t cell) { return marks[cell] / kHasValue; });
  return valid;
}

}  // namespace rowturn
