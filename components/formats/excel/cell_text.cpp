#include "components/formats/excel/cell_text.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <simdutf.h>

#include <charconv>
#include <cmath>

#include "core/base/unicode.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

constexpr double kMillisPerDay = 86'400'000;
constexpr double kLastSerial = 2'958'466;  // the year 10000

/// Workbooks keep times to the millisecond; finer digits are the float's own error.
void append_moment(double serial, CellStyle style, bool from_1904, Bytes& out) {
  const int64_t micros = std::llround(serial * kMillisPerDay) * 1000;
  const int64_t day = micros / kMicrosPerDay;
  // The 1900 system counts a 29 February 1900, so the days before it are one off.
  const int64_t first_day = from_1904 ? days_of({1904, 1, 1}) : days_of({1899, 12, day < 60 ? 31 : 30});
  std::array<char, 40> buffer{};
  const std::string_view text(buffer.data(), write_timestamp(buffer.data(), micros + first_day * kMicrosPerDay));
  constexpr size_t kDateSize = 10;
  if (style.meaning == CellStyle::Meaning::duration) {
    out.append(fmt::format("{:02}{}", micros / (3600 * kMicrosPerSecond), text.substr(kDateSize + 3)));
  } else if (day == 0 && (style.meaning == CellStyle::Meaning::time || !from_1904)) {
    out.append(text.substr(kDateSize + 1));
  } else {
    out.append(day == 60 && !from_1904 ? "1900-02-29" : text.substr(0, kDateSize));
    if (micros % kMicrosPerDay != 0) out.append(text.substr(kDateSize));
  }
}

}  // namespace

CellStyle CellStyle::of_builtin(size_t id) {
  if (id == 46) return {Meaning::duration};
  if ((id >= 18 && id <= 21) || id == 45 || id == 47) return {Meaning::time};
  const bool dated = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
  return {dated ? Meaning::date : Meaning::number};
}

CellStyle CellStyle::of_code(std::string_view code) {
  static const RE2 kElapsed(R"((?i)\[(h+|m+|s+)\])");
  static const RE2 kDecoration(R"re((?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general)re");
  if (code.size() > 1 && code.find_first_not_of('0') == std::string_view::npos) return {Meaning::number, code.size()};
  if (RE2::PartialMatch(code, kElapsed)) return {Meaning::duration};
  std::string bare = fold_case(code);
  RE2::GlobalReplace(&bare, kDecoration, "");
  const auto has = [&](const char* letters) { return bare.find_first_of(letters) != std::string::npos; };
  if (has("#?")) return {};
  if (has("hs") && !has("dy")) return {Meaning::time};
  return {has("dmy") ? Meaning::date : Meaning::number};
}

void append_number(std::string_view stored, CellStyle style, bool from_1904, Bytes& out) {
  const bool whole = std::ranges::all_of(stored, is_digit);
  if (whole && style.meaning == CellStyle::Meaning::number) {
    out.resize(out.size() + style.least_digits - std::min(style.least_digits, stored.size()), '0');
    return out.append(stored);
  }
  double value = 0;
  const bool read = std::from_chars(stored.begin(), stored.end(), value).ptr == stored.end();
  if (read && style.meaning != CellStyle::Meaning::number && value >= 0 && value < kLastSerial)
    return append_moment(value, style, from_1904, out);
  if (read && stored.contains('.') && stored.ends_with('0') && stored.find_first_of("eE") == std::string_view::npos) {
    stored = stored.substr(0, stored.find_last_not_of('0') + 1);
    if (stored.ends_with('.')) stored.remove_suffix(1);
    return append_number(value == 0 ? "0" : stored, style, from_1904, out);
  }
  // Workbooks spell 0.1 as 0.10000000000000001. Short numbers, and whole ones of any length, are exact as they stand.
  const bool noisy = stored.find_first_of("eE") != std::string_view::npos ||
                     (stored.size() > 15 && stored.find('.') != std::string_view::npos);
  if (!read || !noisy) return out.append(stored);
  std::array<char, 40> buffer{};
  const std::string_view shortest(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr);
  const size_t mark = shortest.find('e');
  const int power = mark == std::string_view::npos ? INT_MAX : std::stoi(std::string(shortest.substr(mark + 1)));
  if (std::abs(power) > 30) return out.append(shortest);
  std::string digits;
  std::ranges::copy_if(shortest.substr(0, mark), std::back_inserter(digits), is_digit);
  digits.insert(0, std::max(-power, 0), '0');
  const size_t point = std::max(power, 0) + 1;
  digits.size() > point ? digits.insert(point, ".") : digits.append(point - digits.size(), '0');
  out.append(value < 0 ? "-" + digits : digits);
}

void append_unescaped(std::string_view stored, Bytes& out) {
  constexpr size_t kEscapeSize = 7;
  std::u16string units;
  for (size_t at = 0; (at = stored.find("_x")) != std::string_view::npos;) {
    out.append(stored.substr(0, at));
    stored.remove_prefix(at);
    units.clear();
    for (std::string_view rest = stored; rest.size() >= kEscapeSize && rest.starts_with("_x") && rest[6] == '_';
         rest.remove_prefix(kEscapeSize)) {
      uint16_t unit = 0;
      if (std::from_chars(&rest[2], &rest[6], unit, 16).ptr != &rest[6]) break;
      units += static_cast<char16_t>(unit);
    }
    std::string decoded(3 * units.size(), '\0');
    decoded.resize(simdutf::convert_utf16_to_utf8(units.data(), units.size(), decoded.data()));
    out.append(decoded.empty() ? stored.substr(0, 1) : decoded);
    stored.remove_prefix(decoded.empty() ? 1 : units.size() * kEscapeSize);
  }
  out.append(stored);
}

}  // namespace rowturn
