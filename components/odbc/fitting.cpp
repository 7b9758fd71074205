#include "components/odbc/fitting.hpp"

#include <charconv>
#include <cmath>

#include "core/text/convert.hpp"
#include "core/text/format.hpp"

namespace rowturn {
namespace {

bool single_keeps(double value) {
  const auto single = static_cast<float>(value);
  if (!std::isfinite(value) || single == value) return true;
  std::array<char, 32> text;
  double read = 0;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), single).ptr, read);
  return read == value;
}

/// Whether a number stays the same in a double. What is no number is not this check's business.
bool double_keeps(std::string_view text, bool or_integer) {
  const NumberMarks marks{.decimal = or_integer ? '.' : '\0'};
  Numeral number;
  int64_t whole = 0;
  return parse_numeral(text, marks, number) != nullptr || float_keeps(text, marks) ||
         (or_integer &&
          std::from_chars(text.begin(), text.end(), whole) == std::from_chars_result{text.end(), std::errc()});
}

}  // namespace

ParameterValues fit(const Column& column, const Field& field, const SqlColumn& target, const Connection& connection,
                    Faults& faults) {
  const Product& product = connection.product();
  // Bytes stay bytes, and the database reads a text for a binary column in its own way.
  const Type type = !target.type.is_binary() ? target.type : field.type.is_binary() ? field.type : Type();
  Faults flaws;
  const Column values = convert(column, field.type, {type}, flaws, {});
  for (const Fault& flaw : std::move(flaws).decisive()) {
    faults.add(flaw.row, Code::rejected, field.name, [&] { return flaw.message; });
  }

  const Validity valid(values);
  const auto reject_unless = [&](std::string_view reason, auto keeps) {
    for (size_t row = 0; row < length(values); ++row) {
      if (!valid[row] || keeps(row)) continue;
      faults.add(row, Code::rejected, field.name, [&] {
        return fmt::format("the database would change {}: {}", show(column, field.type, row), reason);
      });
    }
  };
  // SQLite holds NUMERIC values as integers or doubles.
  const bool loose_number = product.loosely_typed && target.is_number && type.is_text();
  if (loose_number || (type.kind == Kind::float64 && field.type.native().kind != Kind::float64)) {
    const Column spelt = to_text(column, field.type);
    const Texts texts(spelt);
    reject_unless("a float has fewer digits", [&](size_t row) { return double_keeps(texts[row], loose_number); });
  }
  if (type.kind == Kind::float64) {
    const auto floats = values_of<double>(values);
    if (target.is_single)
      reject_unless("the column's floats have 32 bits", [&](size_t row) { return single_keeps(floats[row]); });
    if (product.loosely_typed)
      reject_unless("it stores NaN as null", [&](size_t row) { return !std::isnan(floats[row]); });
  } else if (type.kind == Kind::timestamp) {
    const auto unit = static_cast<int64_t>(power_of_ten(6 - target.second_digits));
    reject_unless(fmt::format("the column has {} decimals of a second", target.second_digits),
                  [unit, micros = values_of<int64_t>(values)](size_t row) { return micros[row] % unit == 0; });
  } else if (type.is_text()) {
    const Texts texts(values);
    reject_unless("drivers end a text at a NUL character",
                  [&](size_t row) { return texts[row].find('\0') == std::string::npos; });
    if (product.empty_text_is_null)
      reject_unless("it stores empty text as null", [&](size_t row) { return !texts[row].empty(); });
  }
  return {values, type, connection.is_wide()};
}

}  // namespace rowturn
