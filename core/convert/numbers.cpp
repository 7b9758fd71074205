#include "core/convert/numbers.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <limits>
#include <utility>

#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

const Flaw kNotNumber{Code::conversion, "it is not a number"};
const Flaw kNotWhole{Code::conversion, "it is not a whole number"};
const Flaw kNotBool{Code::conversion, "it is none of true, false, yes, no, 1 and 0"};
const Flaw kEitherMark{Code::conversion,
                       diagnose("its mark could group thousands or start decimals; name it in {} or {}",
                                Setting{"thousands"}, Setting{"decimal"})};
const Flaw kDecimalComma{Code::conversion,
                         diagnose("if its comma starts the decimals, set {}", Setting{"decimal", R"(",")"})};
const Flaw kOutOfRange{Code::overflow, "it is out of range"};
const Flaw kTooManyDecimals{Code::truncation, "it has more decimals than the scale"};
constexpr int64_t kLargestExponent = 1'000'000'000;

size_t count_digits(std::string_view text) { return std::ranges::find_if_not(text, is_digit) - text.begin(); }

bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-') || text.starts_with("\u2212");
  if (negative || text.starts_with('+')) text.remove_prefix(text.starts_with("\u2212") ? 3 : 1);
  return negative;
}

/// Appends the digits of a whole part, which may stand in groups of three, or of two before a last three as in India.
bool take_groups(std::string_view whole, const NumberFormat& marks, std::string& digits) {
  const size_t lead = count_digits(whole);
  digits += whole.substr(0, lead);
  if (lead == whole.size()) return true;
  if (lead == 0 || lead > 3 || whole[0] == '0') return false;
  whole.remove_prefix(lead);
  const std::string_view mark = whole.substr(0, std::ranges::find_if(whole, is_digit) - whole.begin());
  constexpr auto kUsual = std::to_array<std::string_view>({",", ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"});
  const bool point_or_comma = mark == "," || mark == ".";
  if (mark != marks.thousands &&
      (std::ranges::count(kUsual, mark) == 0 || (point_or_comma && !marks.thousands.empty()))) {
    return false;
  }
  const size_t inner = lead < 3 && count_digits(whole.substr(mark.size())) == 2 && mark == "," ? 2 : 3;
  while (whole.starts_with(mark)) {
    whole.remove_prefix(mark.size());
    const size_t size = count_digits(whole);
    if (size != (size == whole.size() ? 3 : inner)) return false;
    digits += whole.substr(0, size);
    whole.remove_prefix(size);
    if (whole.empty()) return true;
  }
  return false;
}

/// Finds the decimal mark in `body`: its position, or the size of `body` if there is none.
const Flaw* find_point(std::string_view body, const NumberFormat& marks, size_t& point) {
  point = body.size();
  const size_t last = body.find_last_of(".,");
  if (last == std::string_view::npos) return nullptr;
  const char mark = body[last];
  if (marks.thousands == std::string_view(&mark, 1)) return nullptr;
  if (body.find(mark) != last) return mark == marks.decimal ? &kNotNumber : nullptr;

  const bool grouped = count_digits(body) < last;
  const bool like_a_group = !grouped && last >= 1 && last <= 3 && body[0] != '0' && body.size() - last == 4;
  if (marks.decimal != 0 && mark != marks.decimal) return like_a_group ? &kEitherMark : &kNotNumber;
  const bool settled = grouped || marks.settled();
  if (!settled && like_a_group && (mark == ',' || marks.point_may_group)) return &kEitherMark;
  if (!settled && mark == ',' && !marks.comma_may_divide) return &kDecimalComma;
  point = last;
  return nullptr;
}

template <class T>
const Flaw* parse_whole(std::string_view text, const NumberFormat& marks, T& value) {
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return nullptr;
  Int128 wide = 0;
  const Flaw* flaw = parse_decimal(text, marks, Type::decimal(kMaxPrecision, 0), wide);
  if (flaw != nullptr) return flaw == &kTooManyDecimals ? &kNotWhole : flaw;
  value = static_cast<T>(wide);
  return value == wide ? nullptr : &kOutOfRange;
}

}  // namespace

const Flaw* parse_numeral(std::string_view text, const NumberFormat& marks, Numeral& number) {
  std::string_view body = trim(text);
  number = {.negative = take_sign(body)};
  if (const size_t at = body.find_first_of("eE"); at != std::string_view::npos) {
    std::string_view power = body.substr(at + 1);
    const bool below = take_sign(power);
    if (power.empty() || count_digits(power) != power.size()) return &kNotNumber;
    for (const char digit : power) number.exponent = std::min(number.exponent * 10 + (digit - '0'), kLargestExponent);
    number.exponent *= below ? -1 : 1;
    body = body.substr(0, at);
  }
  if (body.empty() || !(is_digit(body[0]) || body[0] == '.' || body[0] == ',')) return &kNotNumber;
  size_t point = 0;
  const Flaw* doubt = find_point(body, marks, point);
  if (doubt != nullptr) return body.find_first_not_of("0123456789.,") == std::string_view::npos ? doubt : &kNotNumber;
  const std::string_view fraction = body.substr(std::min(point + 1, body.size()));
  if (!take_groups(body.substr(0, point), marks, number.digits) || count_digits(fraction) != fraction.size()) {
    return &kNotNumber;
  }
  number.digits += fraction;
  if (number.digits.empty()) return &kNotNumber;
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  number.exponent -= static_cast<int64_t>(fraction.size());
  return nullptr;
}

const Flaw* parse_integer(std::string_view text, const NumberFormat& marks, int64_t& value) {
  return parse_whole(text, marks, value);
}

const Flaw* parse_integer(std::string_view text, const NumberFormat& marks, int32_t& value) {
  return parse_whole(text, marks, value);
}

const Flaw* parse_decimal(std::string_view text, const NumberFormat& marks, const Type& type, Int128& value) {
  Numeral number;
  if (const Flaw* flaw = parse_numeral(text, marks, number)) return flaw;
  value = 0;
  if (number.digits.empty()) return nullptr;
  const auto written = static_cast<int64_t>(number.digits.size());
  const int64_t kept = std::max<int64_t>(written + number.exponent + type.scale, 0);
  if (kept > type.size) return &kOutOfRange;
  for (int64_t i = 0; i < kept; ++i) value = value * 10 + (i < written ? number.digits[i] - '0' : 0);
  value = number.negative ? -value : value;
  return number.digits.find_first_not_of('0', kept) == std::string::npos ? nullptr : &kTooManyDecimals;
}

const Flaw* parse_float(std::string_view text, const NumberFormat& marks, double& value) {
  const auto read = [&value](std::string_view spelt, char point) {
    const fast_float::parse_options options(fast_float::chars_format::general, point);
    const auto [end, error] =
        fast_float::from_chars_advanced(spelt.data(), spelt.data() + spelt.size(), value, options);
    return error == std::errc() && end == spelt.data() + spelt.size() && spelt.back() != ')';
  };
  if ((marks.settled() || !marks.point_may_group) && read(text, marks.point())) return nullptr;
  std::string_view word = trim(text);
  word.remove_prefix(word.starts_with('+') && !word.starts_with("+-") ? 1 : 0);
  if (std::ranges::none_of(word, is_digit) && read(word, '.')) return nullptr;
  Numeral number;
  if (const Flaw* flaw = parse_numeral(text, marks, number)) return flaw;
  return read(fmt::format("{}0{}e{}", number.negative ? "-" : "", number.digits, number.exponent), '.') ? nullptr
                                                                                                        : &kOutOfRange;
}

bool reads_both_ways(std::string_view text) {
  text = trim(text);
  take_sign(text);
  const size_t lead = count_digits(text);
  return lead >= 1 && lead <= 3 && text[0] != '0' && text.size() == lead + 4 && text[lead] == '.' &&
         count_digits(text.substr(lead + 1)) == 3;
}

bool shows_decimal_comma(std::string_view text) {
  Numeral number;
  return text.find_first_of(".,") != std::string_view::npos &&
         parse_numeral(text, {.decimal = ','}, number) == nullptr &&
         parse_numeral(text, {.thousands = ","}, number) != nullptr;
}

bool float_keeps(std::string_view text, const NumberFormat& marks) {
  double value = 0;
  if (parse_float(text, marks, value) != nullptr || !std::isfinite(value)) return false;
  std::array<char, 32> buffer{};
  const std::string_view shortest(buffer.data(), fmt::format_to(buffer.data(), "{}", value));
  if (shortest == text) return true;
  const auto exactly = [](std::string_view spelt, const NumberFormat& its_marks) {
    Numeral numeral;
    parse_numeral(spelt, its_marks, numeral);
    for (; numeral.digits.ends_with('0'); ++numeral.exponent) numeral.digits.pop_back();
    return std::pair(numeral.digits, numeral.digits.empty() ? 0 : numeral.exponent);
  };
  return exactly(text, marks) == exactly(shortest, {.decimal = '.'});
}

const Flaw* parse_bool(std::string_view text, bool& value) {
  constexpr auto kWords = std::to_array<std::string_view>({"false", "true", "0", "1", "no", "yes"});
  for (int pass = 0; pass < 2; ++pass, text = trim(text)) {
    for (size_t i = 0; i < kWords.size(); ++i) {
      if (!equal_ignoring_ascii_case(text, kWords[i])) continue;
      value = i % 2 == 1;
      return nullptr;
    }
  }
  return &kNotBool;
}

}  // namespace rowturn
