#include "components/shared/expression/kernel.hpp"

namespace rowturn {

void require_arguments(const Terms& arguments, size_t count) {
  if (arguments.size() != count)
    refuse("expected {} argument{}, not {}", count, count == 1 ? "" : "s", arguments.size());
}

Mask rows_to_compute(const Scope& scope, std::span<const Column> columns) {
  Mask rows(scope.active);
  for (const Column& column : columns) {
    if (has_nulls(column)) std::ranges::transform(rows, valid_mask(column), rows.begin(), std::bit_and());
  }
  return rows;
}

size_t room_for_texts(const Scope& scope, std::span<const Column> arguments) {
  constexpr size_t kUsualRoom = size_t{4} << 20U;
  if (!scope.faults.may_divide_batch) return SIZE_MAX;
  size_t largest = 0;
  for (const Column& column : arguments) largest = std::max(largest, column->held);
  return kUsualRoom + 2 * largest;
}

void report_call(const Scope& scope, size_t row, const Call& call, const Terms& arguments,
                 std::span<const Column> columns) {
  scope.report(row, call.code, [&] {
    std::string values;
    for (size_t i = 0; i < columns.size(); ++i)
      values += (i == 0 ? " for " : " and ") + show(columns[i], arguments[i].type, row);
    return call.failure + values;
  });
}

bool round_float(double value, int scale, Int128& digits) {
  Numeral number;
  if (parse_numeral(fmt::format("{}", value), {.decimal = '.'}, number) != nullptr) return false;
  const auto written = std::ssize(number.digits);
  const int64_t kept = written == 0 ? 0 : written + number.exponent + scale;
  if (kept > kMaxPrecision) return false;
  digits = 0;
  for (int64_t i = 0; i < kept; ++i) digits = digits * 10 + (i < written ? number.digits[i] - '0' : 0);
  digits += kept >= 0 && kept < written && number.digits[kept] >= '5' ? 1 : 0;
  digits = number.negative ? -digits : digits;
  return true;
}

}  // namespace rowturn
