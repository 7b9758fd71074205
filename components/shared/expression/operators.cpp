#include <cmath>

#include "components/shared/expression/kernel.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

using Text = std::string_view;

/// Which of less, equal and greater satisfy a comparison, as bits.
struct Outcomes {
  unsigned bits;
  explicit Outcomes(std::string_view symbol)
      : bits((symbol[0] == '<' || symbol == "!=" ? 1U : 0U) | (symbol.ends_with('=') && symbol != "!=" ? 2U : 0U) |
             (symbol[0] == '>' || symbol == "!=" ? 4U : 0U)) {}
  template <class T>
  bool operator()(T a, T b) const {
    return ((bits >> (static_cast<unsigned>(a >= b) + static_cast<unsigned>(a > b))) & 1U) != 0;
  }
};

template <class T>
Term compare_as(const Terms& both, Outcomes holds) {
  return lift(both, [holds](Call&, T a, T b) { return holds(a, b); });
}

Term compare_decimals(const Terms& both, Outcomes holds) {
  const int shift = both[1].type.scale - both[0].type.scale;
  const Int128 factor = power_of_ten(std::abs(shift));
  return lift(both, [=](Call&, Digits a, Digits b) {
    // A side that overflows when it is scaled up is the larger in size.
    const auto raw = static_cast<Int128>(shift > 0 ? a : b);
    Int128 scaled = 0;
    if (__builtin_mul_overflow(raw, factor, &scaled)) scaled = (raw < 0 ? -1 : 1) * power_of_ten(kMaxPrecision);
    return shift > 0 ? holds(scaled, static_cast<Int128>(b)) : holds(static_cast<Int128>(a), scaled);
  });
}

Term compare_clocked(const Terms& given, Outcomes holds) {
  const Terms both = on_one_timeline(given[0], given[1]);
  const auto nanos_per_tick = [](const Term& side) { return power_of_ten(kNanoDecimals - clock_of(side).decimals); };
  return lift(both, [holds, left = nanos_per_tick(both[0]), right = nanos_per_tick(both[1])](Call&, Ticks a, Ticks b) {
    return holds(static_cast<int64_t>(a) * left, static_cast<int64_t>(b) * right);
  });
}

/// A UUID is spelt in lower case, and equals its spelling in either.
Term as_uuid_text(const Term& side) {
  return lift({side}, [](Call& call, Text text) -> Text { return call.buffer = fold_case(text); });
}

Term compare(std::string_view symbol, const Terms& both) {
  const Outcomes holds(symbol);
  const bool equality = symbol == "==" || symbol == "!=";
  const auto any = [&](auto test) { return std::invoke(test, both[0].type) || std::invoke(test, both[1].type); };
  const auto any_of_kind = [&](Kind kind) { return any([kind](const Type& type) { return type.kind == kind; }); };
  if (any(&Type::is_clocked)) return compare_clocked(both, holds);
  if (any(&Type::is_uuid)) return compare(symbol, {as_uuid_text(both[0]), as_uuid_text(both[1])});
  if (any(&Type::is_moment)) return compare_as<Moment>(both, holds);
  if (any_of_kind(Kind::boolean)) return compare_as<bool>(both, holds);
  if (any_of_kind(Kind::float64)) {
    return lift(both, [holds](Call&, double a, double b) {
      return std::isunordered(a, b) ? holds(std::isnan(a), std::isnan(b)) : holds(a, b);
    });
  }
  if (any_of_kind(Kind::decimal)) return compare_decimals({both[0].number(), both[1].number()}, holds);
  if (any(&Type::is_integer)) return compare_as<int64_t>(both, holds);
  if (equality) return lift(both, [same = symbol == "=="](Call&, Text a, Text b) { return (a == b) == same; });
  for (const Term& side : both) require_declared({side.name, side.type}, "order");
  return lift(both, [holds](Call&, Text a, Text b) { return holds(a.compare(b), 0); });
}

/// The active rows for which a bool column is `truth`.
Mask rows_that_are(bool truth, const Column& column, const Scope& scope) {
  Mask rows = rows_to_compute(scope, {&column, 1});
  std::ranges::transform(rows, bools_of(column), rows.begin(),
                         [truth](uint8_t row, uint8_t value) { return row & (value ^ (truth ? 0U : 1U)); });
  return rows;
}

/// `&&` or `||`: one side that is `decisive` settles it, even if the other is null.
Term connect(bool decisive, const Terms& both) {
  const auto connected = [decisive, left = Parameter<bool>::accept(both[0]),
                          right = Parameter<bool>::accept(both[1])](const Scope& scope) {
    const Column first = left.run(scope);
    Mask settled = rows_that_are(decisive, first, scope);
    Mask open(settled.size());
    std::ranges::transform(scope.active, settled, open.begin(), std::bit_xor());
    const Column second = right.run(scope.within(open));
    std::ranges::transform(settled, rows_that_are(decisive, second, scope.within(open)), settled.begin(),
                           std::bit_or());
    Mask valid = rows_to_compute(scope, std::array{first, second});
    std::ranges::transform(valid, settled, valid.begin(), std::bit_or());
    for (uint8_t& value : settled) value ^= decisive ? 0U : 1U;
    return make_bools(settled, valid);
  };
  return {{Kind::boolean}, connected};
}

Term join_texts(const Terms& both) {
  if (both[0].type.kind == Kind::undeclared && both[1].type.kind == Kind::undeclared)
    require_declared({both[0].name, both[0].type}, "add or join");
  return lift(both, [](Call& call, Text a, Text b) -> Text { return call.buffer.assign(a).append(b); });
}

Term apply_unary(char symbol, const Terms& one) {
  if (symbol == '!') return lift(one, [](Call&, bool value) { return !value; });
  if (symbol == '~') return lift(one, [](Call&, int64_t value) { return ~value; });
  if (one[0].type.kind == Kind::decimal)
    return lift(one[0].type, one, [](Call&, Digits value) { return Digits{-static_cast<Int128>(value)}; });
  if (one[0].type.kind == Kind::float64) return lift(one, [](Call&, double value) { return -value; });
  return lift(one, [](Call& call, int64_t value) -> int64_t { return value == INT64_MIN ? call.overflow() : -value; });
}

}  // namespace

Type type_of_either(const Term& a, const Term& b) {
  // As in REPLACENULL(tags, "[]").
  if (b.literal && a.type.json != JsonValues::none) return {.json = a.type.json};
  if (a.literal && b.type.json != JsonValues::none) return {.json = b.type.json};
  if (auto type = common_type(a.type, b.type)) return *type;
  if (a.type.is_clocked() || b.type.is_clocked()) {
    const Terms both = on_one_timeline(a, b);
    return type_of_either(both[0], both[1]);
  }
  if (a.type.is_moment() && b.literal) return a.type;
  if (b.type.is_moment() && a.literal) return b.type;
  if (a.type.is_number() && b.type.is_number()) {
    const bool inexact = a.type.kind == Kind::float64 || b.type.kind == Kind::float64;
    return inexact ? Type{Kind::float64} : Type::decimal(kMaxPrecision, std::max(a.type.scale, b.type.scale));
  }
  for (const Term* side : {&a, &b}) require_declared({side->name, side->type}, "calculate with");
  refuse("the two values are {} and {}; cast one to the other's type", a.type.name(), b.type.name());
}

Term choose(const Term& condition, const Term& yes, const Term& no) {
  const Type type = type_of_either(yes, no);
  const auto chosen = [test = Parameter<bool>::accept(condition), first = yes.as(type),
                       second = no.as(type)](const Scope& scope) {
    const Column truths = test.run(scope);
    const Mask takes_first = rows_that_are(true, truths, scope);
    const Mask takes_second = rows_that_are(false, truths, scope);
    const auto rows = static_cast<Row>(takes_first.size());
    Rows picks(rows);
    for (Row row = 0; row < rows; ++row)
      picks[row] = takes_first[row] * (row + 1) + takes_second[row] * (rows + row + 1) - 1;
    return take(concatenate(std::array{first.run(scope.within(takes_first)), second.run(scope.within(takes_second))}),
                picks);
  };
  return {type, chosen, yes.type.kind == Kind::undeclared ? yes.name : no.name};
}

Term apply_operator(std::string_view symbol, const Terms& operands) {
  if (operands.size() == 1) return apply_unary(symbol[0], operands);
  if (symbol == "?") return choose(operands[0], operands[1], operands[2]);
  if (symbol == "&&" || symbol == "||") return connect(symbol == "||", operands);
  if (symbol == "&") return lift(operands, [](Call&, int64_t a, int64_t b) { return a & b; });
  if (symbol == "|") return lift(operands, [](Call&, int64_t a, int64_t b) { return a | b; });
  if (symbol == "^") return lift(operands, [](Call&, int64_t a, int64_t b) { return a ^ b; });
  if (symbol.find_first_of("=<>") != std::string_view::npos) return compare(symbol, operands);
  const auto is = [&](Kind kind) {
    return std::ranges::count(operands, kind, [](const Term& term) { return term.type.native().kind; });
  };
  if (symbol == "+" && (is(Kind::string) > 0 || is(Kind::undeclared) == 2)) return join_texts(operands);
  return apply_arithmetic(symbol[0], operands[0], operands[1]);
}

}  // namespace rowturn
