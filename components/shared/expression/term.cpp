#include "components/shared/expression/term.hpp"

#include "core/convert/convert.hpp"
#include "core/convert/format.hpp"

namespace rowturn {

Term Term::constant(Column value, Type type) {
  const std::optional<std::string> text = type.is_text() ? text_at(value, type, 0) : std::nullopt;
  return {std::move(type),
          [value = std::move(value)](const Scope& scope) { return repeat(value, scope.batch.rows); },
          {},
          text};
}

Term Term::as(const Type& other) const {
  if (other == type) return *this;
  if (other.is_clocked() && type.kind == Kind::timestamp) {
    if (cast_from) return constant(make_text(*cast_from), {Kind::string}).as(other);
    if (is_instant) {
      const int minutes = type.seconds_ahead.value_or(0) / 60;
      const std::string offset =
          fmt::format("{}{:02}:{:02}", minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
      return Term{type, run, name}.as(other.with_clock({.zone = offset})).as(other);
    }
  }
  if (literal && !other.is_text()) {
    Faults faults;
    Column converted = convert(make_text(*literal), type, {other}, faults, {});
    if (!faults.empty()) refuse("{}", std::move(faults).decisive().front().message);
    return constant(std::move(converted), other);
  }
  const auto converting = [from = *this, to = TypeSpec{other}](const Scope& scope) {
    const Column values = from.run(scope);
    const bool harmless = common_type(from.type, to.type) == to.type;
    Faults faults;
    Column converted = convert(harmless ? values : keep_valid(values, scope.active), from.type, to, faults,
                               from.name.empty() ? scope.column : from.name);
    scope.faults.sightings.append_range(faults.sightings);
    for (const Fault& fault : std::move(faults).decisive()) {
      if (scope.active[fault.row] != 0) scope.report(fault.row, fault.code, [&] { return fault.message; });
    }
    return converted;
  };
  return {other, converting, name, other.size == 0 ? literal : std::nullopt};
}

Term Term::expect(bool fits, const Type& wanted, std::string_view noun) const {
  if (fits || type.is_null()) return as(wanted);
  require_declared({name, type}, "calculate with");
  refuse("expected {}, not {}; a cast such as {} converts it", noun, type.name(),
         wanted.is_text()     ? "(DT_WSTR,50)"
         : wanted.is_moment() ? "(DT_DBTIMESTAMP)"
                              : "(DT_I8) or (DT_R8)");
}

Term Term::number() const { return type.is_number() ? *this : expect(false, {Kind::int64}, "a number"); }

}  // namespace rowturn
