#include "components/formats/odbc/fitting.hpp"

#include <re2/re2.h>

#include <charconv>
#include <cmath>

#include "components/formats/odbc/fine_timestamps.hpp"
#include "core/convert/convert.hpp"
#include "core/convert/format.hpp"
#include "core/convert/temporal.hpp"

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
  const NumberFormat marks{.decimal = or_integer ? '.' : '\0'};
  Numeral number;
  int64_t whole = 0;
  return parse_numeral(text, marks, number) != nullptr || float_keeps(text, marks) ||
         (or_integer &&
          std::from_chars(text.begin(), text.end(), whole) == std::from_chars_result{text.end(), std::errc()});
}

bool scale_keeps(std::string_view text, int scale) {
  Numeral number;
  if (parse_numeral(text, {.decimal = '.'}, number) != nullptr || number.digits.empty()) return true;
  const size_t last_zeros = number.digits.size() - 1 - number.digits.find_last_not_of('0');
  return number.exponent + static_cast<int64_t>(last_zeros) >= -scale;
}

/// A DATETIME of SQL Server is shown with a last digit of 0, 3 or 7.
bool is_whole_three_hundredths(int64_t micros) {
  constexpr int64_t kHundredth = 10'000;
  const int64_t rest = micros - floor_divide(micros, kHundredth) * kHundredth;
  return rest == 0 || rest == 3000 || rest == 7000;
}

Column in_utc(const Column& local, int seconds_ahead) {
  const Validity valid(local);
  RawVector<int64_t> micros(length(local));
  Mask present(micros.size());
  for (size_t row = 0; row < micros.size(); ++row) {
    present[row] = valid[row] ? 1 : 0;
    micros[row] = valid[row] ? values_of<int64_t>(local)[row] - seconds_ahead * kMicrosPerSecond : 0;
  }
  return make_column({Kind::timestamp}, std::move(micros), present);
}

/// One column on its way into a table.
class Fitting {
 public:
  Fitting(const Column& column, const Field& field, const SqlColumn& target, const Product& product, Faults& faults)
      : column_(column), field_(field), target_(target), product_(product), faults_(faults) {
    convert_values();
    // SQLite holds NUMERIC values as integers or doubles.
    const bool loose_number = product.loosely_typed && target.is_number && type.is_text();
    if (loose_number || (type.kind == Kind::float64 && field.type.native().kind != Kind::float64)) {
      const Column spelt = to_text(column, field.type);
      const Texts texts(spelt);
      reject_unless("a float has fewer digits", [&](size_t row) { return double_keeps(texts[row], loose_number); });
    }
    if (type.kind == Kind::float64) check_floats();
    if (type.kind == Kind::timestamp) check_timestamps();
    if (type.is_text()) check_texts();
  }

  Column values;
  Type type;

 private:
  void convert_values() {
    Faults flaws;
    if (target_.is_fine_moment() && field_.type.kind != Kind::timestamp) {
      values = spell_fine_moments(to_text(column_, field_.type), flaws, {});
    } else {
      // Bytes stay bytes, and the database reads a text for a binary column in its own way.
      type = !target_.type.is_binary() ? target_.type : field_.type.is_binary() ? field_.type : Type();
      values = convert(column_, field_.type, {type}, flaws, {});
    }
    for (const Fault& flaw : std::move(flaws).decisive()) {
      faults_.add(flaw.row, Code::rejected, field_.name, [&] { return flaw.message; });
    }
    // Sessions are in UTC.
    const int ahead = field_.type.seconds_ahead.value_or(0);
    if (target_.is_zoned && type.kind == Kind::timestamp && ahead != 0) values = in_utc(values, ahead);
  }

  void check_floats() {
    const auto floats = values_of<double>(values);
    if (target_.is_single)
      reject_unless("the column's floats have 32 bits", [&](size_t row) { return single_keeps(floats[row]); });
    if (product_.loosely_typed)
      reject_unless("it stores NaN as null", [&](size_t row) { return !std::isnan(floats[row]); });
  }

  void check_timestamps() {
    const auto micros = values_of<int64_t>(values);
    if (target_.ticks == SqlColumn::Ticks::minutes) {
      reject_unless("the column has whole minutes",
                    [&](size_t row) { return micros[row] % (60 * kMicrosPerSecond) == 0; });
    } else if (target_.ticks == SqlColumn::Ticks::three_hundredths) {
      reject_unless("the column's milliseconds end in 0, 3 or 7",
                    [&](size_t row) { return is_whole_three_hundredths(micros[row]); });
    } else if (target_.second_digits < 6) {
      const auto unit = static_cast<int64_t>(power_of_ten(6 - target_.second_digits));
      reject_unless(too_few_second_digits(), [&](size_t row) { return micros[row] % unit == 0; });
    }
  }

  void check_texts() {
    const Texts texts(values);
    reject_unless("drivers end a text at a NUL character", [&](size_t row) { return !texts[row].contains('\0'); });
    if (product_.empty_text_is_null)
      reject_unless("it stores empty text as null", [&](size_t row) { return !texts[row].empty(); });
    if (const std::optional<int>& scale = target_.scale) {
      reject_unless(fmt::format("the column's scale is {}", *scale),
                    [&](size_t row) { return scale_keeps(texts[row], *scale); });
    }
    if (const std::optional<Encoding>& page = target_.code_page) {
      reject_unless(fmt::format("the column's code page, {}, lacks a character", page->name),
                    [&](size_t row) { return page->encode(texts[row]).has_value(); });
    }
    if (target_.is_time_of_day) {
      static const RE2 kDateOrZone(R"(\d\s*[-+/]\d)");
      const RE2 too_fine(fmt::format(R"(\.\d{{{},}}[1-9])", target_.second_digits));
      reject_unless(too_few_second_digits(), [&](size_t row) { return !RE2::PartialMatch(texts[row], too_fine); });
      reject_unless("the column has neither date nor zone",
                    [&](size_t row) { return !RE2::PartialMatch(texts[row], kDateOrZone); });
    }
  }

  std::string too_few_second_digits() const {
    return fmt::format("the column has {} decimals of a second", target_.second_digits);
  }

  template <class Keeps>
  void reject_unless(std::string_view reason, Keeps keeps) {
    const Validity valid(values);
    for (size_t row = 0; row < length(values); ++row) {
      if (!valid[row] || keeps(row)) continue;
      faults_.add(row, Code::rejected, field_.name,
                  [&] { return would_change(show(column_, field_.type, row), reason); });
    }
  }

  const Column& column_;
  const Field& field_;
  const SqlColumn& target_;
  const Product& product_;
  Faults& faults_;
};

}  // namespace

ParameterValues fit(const Column& column, const Field& field, const SqlColumn& target, const Connection& connection,
                    Faults& faults) {
  const Fitting fitted(column, field, target, connection.product(), faults);
  return {fitted.values, fitted.type, connection.is_wide()};
}

std::string would_change(std::string_view shown, std::string_view reason) {
  return fmt::format("the database would change {}: {}", shown, reason);
}

}  // namespace rowturn
