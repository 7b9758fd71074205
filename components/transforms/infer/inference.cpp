#include "components/transforms/infer/inference.hpp"

#include <cmath>

#include "core/base/unicode.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

/// A sign, a leading zero, a bare exponent or groups as in an address or a telephone number: a number would lose them.
bool looks_like_a_code(std::string_view text, const NumberFormat& marks, const Numeral& number) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('+') || (text.size() > 1 && text[0] == '0' && is_digit(text[1]))) return true;
  if (text.find_first_of("eE") != std::string_view::npos) return text.find_first_of(".,+-") == std::string_view::npos;
  const bool grouped = number.exponent == 0 && !std::ranges::all_of(text, is_digit);
  return grouped && marks.thousands.empty() && text.find(',') == std::string_view::npos && !text.starts_with("\u2212");
}

/// Reading such a time would move it to UTC, and lose its zone.
bool has_zone(std::string_view text, const std::string& format) {
  if (!format.empty()) return format.contains("%z") || format.contains("%Z");
  const size_t clock = text.find(':');
  return clock != std::string_view::npos && text.find_first_of("+-ZzUuGg", clock) != std::string_view::npos;
}

}  // namespace

void Inference::add_decimals(int64_t decimals, bool end_in_zero) {
  if (decimals <= 0) return;
  fewest_decimals_ = std::min(fewest_decimals_, decimals);
  if (end_in_zero) most_decimals_ending_in_zero_ = std::max(most_decimals_ending_in_zero_, decimals);
}

bool Inference::numbers_mislead() const {
  return fewest_decimals_ < most_decimals_ending_in_zero_ || (any_both_ways_ && any_decimal_comma_);
}

void Inference::add_digits(int64_t whole, int64_t decimals) {
  any_finite_ = true;
  integer_ = integer_ && decimals == 0;
  whole_digits_ = std::max(whole_digits_, whole);
  scale_ = std::max(scale_, decimals);
}

bool Inference::add_number(std::string_view text, const NumberFormat& marks) {
  int64_t value = 0;
  Numeral number;
  if (parse_numeral(text, marks, number) != nullptr) {
    double special = 0;
    integer_ = decimal_ = false;
    return parse_float(text, marks, special) == nullptr && !std::isfinite(special);
  }
  add_digits(std::ssize(number.digits) + number.exponent, std::max<int64_t>(-number.exponent, 0));
  // An exponent says that the writer had a float in mind.
  if (text.find_first_of("eE") != std::string_view::npos) {
    integer_ = decimal_ = false;
  } else {
    add_decimals(-number.exponent, trim(text).ends_with('0'));
  }
  any_both_ways_ = any_both_ways_ || (marks.assumes_point() && reads_both_ways(text));
  any_decimal_comma_ = any_decimal_comma_ || shows_decimal_comma(text);
  integer_ = integer_ && parse_integer(text, marks, value) == nullptr;
  float_ = float_ && float_keeps(text, marks);
  return !looks_like_a_code(trim(text), marks, number);
}

void Inference::add_moment(std::string_view text, const std::string& format) {
  int64_t micros = 0;
  timestamp_ = parse_timestamp(text, format, micros) == nullptr && !has_zone(text, format);
  int32_t days = 0;
  constexpr size_t kDateAlone = 10;
  date_ = date_ && timestamp_ && micros % kMicrosPerDay == 0 &&
          (text.size() <= kDateAlone || (parse_date(text, format, days) == nullptr && days * kMicrosPerDay == micros));
}

void Inference::add(const Column& column, const TypeSpec& spec) {
  if (has_no_values(column)) return;
  if (!spec.format.empty()) integer_ = decimal_ = float_ = false;
  const Texts texts(column);
  const ShortNumbers short_numbers(spec.marks);
  for (size_t row = 0; row < texts.size() && (holds_numbers() || timestamp_ || boolean_); ++row) {
    if (!texts.valid[row]) continue;
    const std::string_view text = texts[row];
    any_value_ = true;
    if (ShortNumber number; holds_numbers() && text.size() <= kFloatDigits && short_numbers.read(text, number)) {
      add_digits(static_cast<int64_t>(number.whole_digits), static_cast<int64_t>(number.decimals));
      add_decimals(static_cast<int64_t>(number.decimals), text.back() == '0');
      if (number.decimals == 3 && !any_both_ways_) any_both_ways_ = spec.marks.assumes_point() && reads_both_ways(text);
      if (number.whole_digits > 1 && text[number.negative ? 1 : 0] == '0') integer_ = decimal_ = float_ = false;
    } else if (holds_numbers() && !add_number(text, spec.marks)) {
      integer_ = decimal_ = float_ = false;
    }
    if (timestamp_) add_moment(text, spec.format);
    boolean_ =
        boolean_ && (equal_ignoring_ascii_case(trim(text), "true") || equal_ignoring_ascii_case(trim(text), "false"));
  }
}

void Inference::add(const Inference& other) {
  for (const auto flag : {&Inference::integer_, &Inference::decimal_, &Inference::float_, &Inference::date_,
                          &Inference::timestamp_, &Inference::boolean_}) {
    this->*flag = this->*flag && other.*flag;
  }
  for (const auto flag :
       {&Inference::any_finite_, &Inference::any_value_, &Inference::any_both_ways_, &Inference::any_decimal_comma_}) {
    this->*flag = this->*flag || other.*flag;
  }
  fewest_decimals_ = std::min(fewest_decimals_, other.fewest_decimals_);
  most_decimals_ending_in_zero_ = std::max(most_decimals_ending_in_zero_, other.most_decimals_ending_in_zero_);
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  scale_ = std::max(scale_, other.scale_);
}

Type Inference::type() const {
  if (!any_value_) return Type::null();
  if (holds_numbers() && numbers_mislead()) return {};
  if (integer_) return {Kind::int64};
  if (decimal_ && whole_digits_ + scale_ <= kMaxPrecision)
    return Type::decimal(static_cast<int>(whole_digits_ + scale_), static_cast<int>(scale_));
  if (float_ && any_finite_) return {Kind::float64};
  if (timestamp_) return {date_ ? Kind::date : Kind::timestamp};
  return {boolean_ ? Kind::boolean : Kind::string};
}

}  // namespace rowturn
