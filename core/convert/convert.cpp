#include "core/convert/convert.hpp"

#include "core/convert/clocked_columns.hpp"
#include "core/convert/format.hpp"
#include "core/convert/temporal.hpp"
#include "core/data/foreign_type.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

/// A conversion between numbers that cannot fail, if this is one.
Column convert_directly(const Column& column, const Type& from, const Type& to) {
  const bool to_float = from.is_integer() && to.kind == Kind::float64;
  if (!to_float && (common_type(from, to) != to || from.is_text() || to.kind == Kind::float64)) return nullptr;
  const Int128 factor = power_of_ten(to.scale - from.scale);
  return with_value_type(from.kind, [&]<class From>(From) {
    return with_value_type(to.kind, [&]<class To>(To) {
      RawVector<To> converted(length(column));
      std::ranges::transform(values_of<From>(column), converted.begin(),
                             [&](From value) { return static_cast<To>(value) * static_cast<To>(factor); });
      return make_column(to, std::move(converted), has_nulls(column) ? valid_mask(column) : Mask());
    });
  });
}

/// A date from Parquet or a database may lie further off than a timestamp reaches, as one that stands for infinity
/// does.
Column dates_as_timestamps(const Column& column, Faults& faults, std::string_view name) {
  const std::span<const int32_t> days = values_of<int32_t>(column);
  RawVector<int64_t> micros(days.size());
  Mask valid = valid_mask(column);
  for (size_t row = 0; row < days.size(); ++row) {
    if (!__builtin_mul_overflow(days[row], kMicrosPerDay, &micros[row]) || valid[row] == 0) continue;
    valid[row] = 0;
    faults.add(row, Code::overflow, name, [&] {
      return fmt::format("cannot convert {} to timestamp: it is out of range", show(column, {Kind::date}, row));
    });
  }
  return make_column({Kind::timestamp}, std::move(micros), valid);
}

/// Makes null the values of a typed column that one of `nulls` spells, as -999 does a decimal's -999.00.
Column without_nulls(const Column& column, const Type& type, std::vector<std::string> nulls) {
  const Type native = type.working();
  for (size_t i = 0; (native.kind != Kind::other || native.is_clocked()) && i < nulls.size(); ++i) {
    Faults faults;
    const Column value = convert(make_text(nulls[i]), {}, {native}, faults, {});
    if (faults.empty()) nulls[i] = text_at(value, native, 0).value_or(nulls[i]);
  }
  const Column spelt = native == type ? to_text(column, type) : to_text(widen(column, type, native), native);
  const Texts texts(spelt);
  Mask valid(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) valid[row] = std::ranges::count(nulls, texts[row]) == 0;
  return keep_valid(column, valid);
}

Column bools_as_integers(const Column& column) {
  const Mask truths = bools_of(column);
  RawVector<int32_t> numbers(truths.size());
  std::ranges::copy(truths, numbers.begin());
  return make_column({Kind::int32}, std::move(numbers), valid_mask(column));
}

}  // namespace

Field TypeSpec::field(std::string name, std::string origin) const {
  Field made{std::move(name), type, std::move(origin), infer ? std::make_shared<TypeSpec>(*this) : nullptr};
  if (type.is_text() && marks != NumberFormat()) made.type.marks = std::make_shared<NumberFormat>(marks);
  return made;
}

TypeSpec TypeSpec::reading(const Type& from) const {
  TypeSpec spec = *this;
  if (from.marks) spec.marks = marks.over(*from.marks);
  return spec;
}

Column convert(const Column& column, const Type& from, const TypeSpec& to, Faults& faults, std::string_view name) {
  if (is_pruned(column)) return column;
  if (has_no_values(column)) return make_nulls(to.type, length(column));
  if (!from.is_text() && !to.nulls.empty()) {
    TypeSpec plain = to;
    plain.nulls.clear();
    return convert(without_nulls(column, from, to.nulls), from, plain, faults, name);
  }
  const bool both_text = from.is_text() && to.type.is_text();
  if ((from == to.type || (both_text && to.type.size == 0)) && (!both_text || to.nulls.empty())) return column;
  if (from.kind == Kind::boolean && to.type.is_number()) {
    return convert(bools_as_integers(column), {Kind::int32}, to, faults, name);
  }
  if (from.is_clocked() && to.type.kind == Kind::timestamp) {
    if (Column cast = from.foreign->to_native(column)) return cast;  // much faster, where every value fits
  }
  if ((from.is_clocked() && to.type.is_time()) || (to.type.is_clocked() && (from.is_moment() || from.is_text())))
    return convert_clocked(column, from, to, faults, name);
  if (const Type native = from.native(); native != from && !from.is_clocked() && !to.type.is_text()) {
    // Arrow's cast fails as a whole, where a value does not fit; the text route below then finds which.
    if (const Column cast = from.foreign->to_native(column)) return convert(cast, native, to, faults, name);
  }
  if (from.kind == Kind::date && to.type.kind == Kind::timestamp) return dates_as_timestamps(column, faults, name);
  if (from.kind != Kind::other) {
    if (Column direct = convert_directly(column, from, to.type)) return direct;
  }
  const TextStyle style{to.type.marks ? to.type.marks->point() : to.marks.decimal == ',' ? ',' : '.', to.format};
  const Column flat = flatten(to_text(column, from, to.type.is_text() ? style : TextStyle()));
  const Texts texts(flat);
  const Spans spans{texts.data, texts.offsets, texts.offsets + 1, 1, 0, texts.size()};
  return parse_column(spans, valid_mask(flat), from.is_text() ? to.reading(from) : TypeSpec{to.type}, faults, name);
}

Column widen(const Column& column, const Type& from, const Type& to) {
  Faults faults;
  Column widened = convert(column, from, {to}, faults, {});
  if (faults.empty()) return widened;
  const Fault first = std::move(faults).decisive().front();
  throw RunError(first.code, first.message);
}

}  // namespace rowturn
