// Where the engine finds a fault in an operation or a function, some databases give null, infinity or a wider number.

#include <charconv>

#include "pipelines/sql/checks.hpp"
#include "pipelines/sql/expressions.hpp"

namespace rowturn::sql {
namespace {

constexpr std::string_view kResultOutOfRange = "a result is out of range";

/// The number that a constant holds.
std::optional<double> number_in(const Sql& sql) {
  double number = 0;
  if (!sql.constant || !sql.type.is_number()) return std::nullopt;
  const std::string& text = sql.constant->text;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

/// A null argument gives null, and no fault.
void add_unless_null(Code code, Sql condition, std::span<const Sql> arguments, std::string_view reason,
                     const Phrases& phrases) {
  if (const std::optional<Sql> known = none_null(arguments)) condition = test("{0} AND {1}", {condition, *known});
  phrases.checks->add(code, condition, reason);
}

void check_finite(const Sql& result, std::span<const Sql> arguments, const Phrases& phrases) {
  const Sql largest = phrases.say("largest float", {});
  Sql condition = test("ABS({0}) > {1}", {result, largest});
  for (const Sql& argument : arguments) {
    if (argument.type.kind == Kind::float64 && !argument.constant)
      condition.text += test(" AND ABS({0}) <= {1}", {argument, largest}).text;
  }
  phrases.checks->add(Code::overflow, condition, kResultOutOfRange);
}

bool fits_32_bits(const Sql& sql) {
  return sql.type.kind == Kind::int32 || std::abs(number_in(sql).value_or(INT64_MAX)) <= INT32_MAX;
}

void check_integer_result(const std::string& symbol, const std::vector<Sql>& operands, const Phrases& phrases) {
  if (symbol == "%" || std::ranges::all_of(operands, fits_32_bits)) return;
  const Sql least = phrases.literal(std::to_string(INT64_MIN), {Kind::int64});
  if (operands.size() == 1) {
    phrases.checks->add(Code::overflow, test("{0} = {1}", {operands[0], least}), kResultOutOfRange);
  } else if (symbol != "/") {
    phrases.check_range(fill("{0} " + symbol + " {1}", {phrases.say("wide operand", {operands[0]}), operands[1]}),
                        INT64_MIN, INT64_MAX);
  } else if (number_in(operands[1]).value_or(-1) == -1 && !fits_32_bits(operands[0])) {
    phrases.checks->add(Code::overflow, test("{0} = {1} AND {2} = -1", {operands[0], least, operands[1]}),
                        kResultOutOfRange);
  }
}

struct LeastArgument {
  std::string_view function;
  size_t argument;
  int least;
};

constexpr auto kLeastArguments = std::to_array<LeastArgument>({
    {"LEFT", 1, 0},
    {"RIGHT", 1, 0},
    {"REPLICATE", 1, 0},
    {"SUBSTRING", 1, 1},
    {"SUBSTRING", 2, 0},
    {"FINDSTRING", 2, 1},
    {"TOKEN", 2, 1},
    {"ROUND", 1, 0},
    {"SQRT", 0, 0},
});

}  // namespace

void check_operation(const std::string& symbol, const std::vector<Sql>& operands, const Sql& result,
                     const Phrases& phrases) {
  if ((symbol == "/" || symbol == "%") && number_in(operands[1]).value_or(0) == 0) {
    add_unless_null(Code::expression, test("{0} = 0", {operands[1]}), std::span(operands).first(1), "division by zero",
                    phrases);
  }
  const Type& type = result.type;
  if (type.is_integer()) check_integer_result(symbol, operands, phrases);
  if (symbol == "%" || operands.size() == 1) return;
  if (type.kind == Kind::float64) check_finite(result, operands, phrases);
  if (type.kind == Kind::decimal && type.size == kMaxPrecision) phrases.check_digits(result, type.size - type.scale);
}

void check_arguments(const std::string& function, const std::vector<Sql>& arguments, const Phrases& phrases) {
  const auto forbid = [&](const Sql& condition) {
    add_unless_null(Code::expression, condition, arguments, function + " is not defined for an argument", phrases);
  };
  for (const auto& [name, position, least] : kLeastArguments) {
    if (name == function && number_in(arguments[position]).value_or(-1) < least)
      forbid(test("{0} < {1}", {arguments[position], integer(least)}));
  }
  if (function == "LN" || function == "LOG") forbid(test("{0} <= 0", arguments));
  if (function == "POWER") forbid(test("{0} < 0 AND {1} <> FLOOR({1}) OR {0} = 0 AND {1} < 0", arguments));
  if (function == "REPLACE" && (!arguments[1].constant || arguments[1].constant->text.empty()))
    forbid(test("{0} = 0", {phrases.length(arguments[1])}));
}

void check_result(const std::string& function, const std::vector<Sql>& arguments, const Sql& result,
                  const Phrases& phrases) {
  if (function == "EXP" || function == "SQUARE" || function == "POWER") check_finite(result, arguments, phrases);
  if (function == "ABS" && result.type.is_integer()) {
    const int64_t most = result.type.kind == Kind::int32 ? INT32_MAX : INT64_MAX;
    phrases.check_range(arguments[0], -most, most);
  }
  if (function != "DATEADD") return;
  const Sql first = phrases.literal("0001-01-01", {Kind::timestamp});
  const Sql last = phrases.literal("9999-12-31 23:59:59.999999", {Kind::timestamp});
  add_unless_null(Code::overflow, test("CASE WHEN {0} BETWEEN {1} AND {2} THEN 1 END IS NULL", {result, first, last}),
                  arguments, kResultOutOfRange, phrases);
}

}  // namespace rowturn::sql
