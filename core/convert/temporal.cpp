#include "core/convert/temporal.hpp"

#include <array>
#include <charconv>
#include <chrono>
#include <utility>

#include "core/base/unicode.hpp"
#include "core/convert/digits.hpp"

namespace rowturn {
namespace {

const Flaw kNotDate{Code::conversion,
                    diagnose("it is not a date in a usual spelling; set {} to read it", Setting{"format"})};
const Flaw kNotFormat{Code::conversion, R"(it does not match the "format")"};
const Flaw kDayOrMonth{
    Code::conversion,
    diagnose(R"(the day or the month could stand first; set {}, as "%d/%m/%Y" or "%m/%d/%Y")", Setting{"format"})};
const Flaw kNoSuchDay{Code::conversion, "there is no such day or time"};
const Flaw kTooFine{Code::truncation, "it is finer than a microsecond"};
const Flaw kHasTime{Code::truncation, "it has a time of day"};

constexpr auto kMonths =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July", "August",
                                     "September", "October", "November", "December"});
constexpr auto kWeekdays =
    std::to_array<std::string_view>({"Thursday", "Friday", "Saturday", "Sunday", "Monday", "Tuesday", "Wednesday"});

/// The codes that stand for others.
std::string_view expansion(char code) {
  switch (code) {
    case 'F': return "%Y-%m-%d";
    case 'D': return "%m/%d/%y";
    case 'T': return "%H:%M:%S";
    case 'R': return "%H:%M";
    case 'r': return "%I:%M:%S %p";
    default: return {};
  }
}

bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/// Reads the parts of one moment from the front of a text.
class MomentReader {
 public:
  explicit MomentReader(std::string_view text) : rest_(text) {}

  bool by_format(std::string_view format) {
    for (size_t i = 0; i < format.size(); ++i) {
      if (format[i] == ' ') {
        spaces();
      } else if (!(format[i] == '%' ? by_code(format[++i]) : take(format[i]))) {
        return false;
      }
    }
    return true;
  }

  /// A date whose parts cannot be mistaken for each other.
  bool usual_date() {
    if (name(kMonths, date_.month)) return joint() && number(date_.day, 2) && joint() && year();
    const std::string_view start = rest_;
    if (year()) {
      const char mark = rest_.empty() ? '\0' : rest_[0];
      if (is_digit(mark)) return exactly(date_.month, 2) && exactly(date_.day, 2);
      return (take('-') || take('/') || take('.')) && (number(date_.month, 2) || name(kMonths, date_.month)) &&
             take(mark) && number(date_.day, 2);
    }
    rest_ = start;
    if (!number(date_.day, 2)) return false;
    if (rest_.size() > 1 && rest_[0] == '.' && is_digit(rest_[1])) return by_format(".%m.") && year();
    return joint() && name(kMonths, date_.month) && joint() && year();
  }

  bool usual_time() {
    if (rest_.empty()) return true;
    if (!(take('T') || take('t') || joint()) || !number(hour_, 2)) return false;
    if (take(':') ? !(exactly(minute_, 2) && (!take(':') || exactly(second_, 2)))
                  : !(exactly(minute_, 2) && exactly(second_, 2))) {
      return false;
    }
    if ((take('.') || take(',')) && !fraction()) return false;
    spaces();
    half_of_day();
    spaces();
    return rest_.empty() || zone();
  }

  bool at_end() const { return rest_.empty(); }

  std::optional<int> whole_offset() { return zone() && at_end() ? offset_ : std::nullopt; }

  const Flaw* result(WallTime& time) const {
    if (date_.month < 1 || date_.month > 12 || date_.day < 1 || date_.day > days_in_month(date_.year, date_.month) ||
        hour_ > (afternoon_ ? 12 : 23) || minute_ > 59 || second_ > 59) {
      return &kNoSuchDay;
    }
    const int64_t days = day_of_year_ ? days_of({date_.year, 1, 1}) + *day_of_year_ - 1 : days_of(date_);
    if (day_of_year_ && !agrees_with(civil_date(days))) return &kNoSuchDay;
    const int64_t hour = afternoon_ ? hour_ % 12 + (*afternoon_ ? 12 : 0) : hour_;
    time.micros =
        days * kMicrosPerDay + ((hour * 60 + minute_) * 60 + second_) * kMicrosPerSecond + nano_ / kNanosPerMicro;
    time.nanos = static_cast<int>(nano_ % kNanosPerMicro);
    time.offset = offset_;
    return finer_ ? &kTooFine : nullptr;
  }

 private:
  /// Whether the date that a day of the year gives has the other parts that were read.
  bool agrees_with(CivilDate date) const {
    return date.year == date_.year && (!has_month_ || date.month == date_.month) &&
           (!has_day_ || date.day == date_.day);
  }

  bool by_code(char code) {
    int ignored = 0;
    switch (code) {
      case 'Y': return year();
      case 'y': return number(date_.year, 2) && (date_.year += date_.year <= 68 ? 2000 : 1900) > 0;
      case 'm': return has_month_ = number(date_.month, 2);
      case 'e': spaces(); [[fallthrough]];
      case 'd': return has_day_ = number(date_.day, 2);
      case 'j': return number(day_of_year_.emplace(), 3);
      case 'H':
      case 'I': return number(hour_, 2);
      case 'M': return number(minute_, 2);
      case 'S': return number(second_, 2);
      case 'f': return fraction();
      case 'p': return half_of_day();
      case 'b':
      case 'h':
      case 'B': return has_month_ = name(kMonths, date_.month);
      case 'a':
      case 'A': return name(kWeekdays, ignored);
      case 'z':
      case 'Z': return zone();
      case '%': return take('%');
      default: return by_format(expansion(code));
    }
  }

  bool take(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool take_word(std::string_view word) {
    if (!equal_ignoring_ascii_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void spaces() {
    while (take(' ')) {
    }
  }
  bool joint() {
    const size_t before = rest_.size();
    while (take(' ') || take(',') || take('.') || take('-') || take('/')) {
    }
    return rest_.size() < before;
  }
  bool number(int& value, size_t most, size_t least = 1) {
    size_t size = 0;
    int read = 0;
    for (; size < most && size < rest_.size() && is_digit(rest_[size]); ++size) read = read * 10 + (rest_[size] - '0');
    if (size < least) return false;
    value = read;
    rest_.remove_prefix(size);
    return true;
  }
  bool exactly(int& value, size_t digits) { return number(value, digits, digits); }
  // Four digits, so that 1/2/24 is never the year 24.
  bool year() { return exactly(date_.year, 4); }
  bool name(std::span<const std::string_view> names, int& position) {
    if (rest_.empty() || !is_letter(rest_[0])) return false;
    for (size_t i = 0; i < names.size(); ++i) {
      if (take_word(names[i]) || (names[i] == "September" && take_word("Sept")) || take_word(names[i].substr(0, 3))) {
        position = static_cast<int>(i) + 1;
        return true;
      }
    }
    return false;
  }
  bool fraction() {
    const size_t before = rest_.size();
    if (!number(nano_, 9)) return false;
    for (size_t digits = before - rest_.size(); digits < 9; ++digits) nano_ *= 10;
    for (int digit = 0; number(digit, 1);) finer_ = finer_ || digit != 0;
    return true;
  }
  bool half_of_day() {
    if (take_word("am")) afternoon_ = false;
    if (!afternoon_ && take_word("pm")) afternoon_ = true;
    return afternoon_.has_value();
  }
  bool zone() {
    offset_ = 0;
    if (take_word("z")) return true;
    const bool named = take_word("utc") || take_word("gmt");
    const bool behind = take('-');
    if (!behind && !take('+')) return named;
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    if (!exactly(hours, 2) || hours > 23) return false;
    if (!exactly(minutes, 2) && take(':') && !exactly(minutes, 2)) return false;
    exactly(seconds, 2);  // which the local mean times before time zones have
    offset_ = (behind ? -1 : 1) * ((hours * 60 + minutes) * 60 + seconds);
    return minutes < 60 && seconds < 60;
  }

  std::string_view rest_;
  CivilDate date_;
  bool has_month_ = false;
  bool has_day_ = false;
  std::optional<int> day_of_year_;
  int hour_ = 0;
  int minute_ = 0;
  int second_ = 0;
  int nano_ = 0;
  std::optional<int> offset_;
  std::optional<bool> afternoon_;
  bool finer_ = false;
};

char* write_padded(char* out, int64_t value, int digits) {
  for (int i = digits - 1; i >= 0; --i, value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + digits;
}

char* write_year(char* out, int year) {
  return year >= 0 && year <= 9999 ? write_padded(out, year, 4) : std::to_chars(out, out + 11, year).ptr;
}

char* write_word(char* out, std::string_view word) { return std::ranges::copy(word, out).out; }

char* write_offset(char* out, int offset) {
  const int size = std::abs(offset);
  out = write_padded(write_word(out, offset < 0 ? "-" : "+"), size / 3600 * 100 + size / 60 % 60, 4);
  return size % 60 == 0 ? out : write_padded(out, size % 60, 2);
}

int64_t micros_within(int64_t micros, int64_t period) { return micros % period + (micros % period < 0 ? period : 0); }

[[gnu::always_inline]] inline char* write_whole_seconds(char* out, int64_t micros) {
  const auto seconds = static_cast<uint32_t>(micros_within(micros, kMicrosPerDay) / kMicrosPerSecond);
  out = write_date(out, static_cast<int32_t>(floor_divide(micros, kMicrosPerDay)));
  const uint64_t clock = spread_digits(seconds / 3600 * 10'000 + seconds / 60 % 60 * 100 + seconds % 60);
  *out = ' ';
  store(out + 1, load<uint64_t>("00:00:00") | (clock >> 16U & 0xFFFFU) | (clock >> 8U & 0xFFFF000000U) |
                     (clock & 0xFFFF000000000000));
  return out + 9;
}

char* write_decimals(char* out, const WallTime& time, int decimals) {
  write_padded(out, micros_within(time.micros, kMicrosPerSecond) * kNanosPerMicro + time.nanos, 9);
  return out + decimals;
}

char* write_code(char* out, const WallTime& time, char code) {
  const int64_t days = floor_divide(time.micros, kMicrosPerDay);
  const int64_t seconds = micros_within(time.micros, kMicrosPerDay) / kMicrosPerSecond;
  const int offset = time.offset.value_or(0);
  const CivilDate date = civil_date(days);
  const std::string_view weekday = kWeekdays[(days % 7 + 7) % 7];
  switch (code) {
    case 'Y': return write_year(out, date.year);
    case 'y': return write_padded(out, std::abs(date.year) % 100, 2);
    case 'm': return write_padded(out, date.month, 2);
    case 'e': return date.day < 10 ? write_padded(write_word(out, " "), date.day, 1) : write_padded(out, date.day, 2);
    case 'd': return write_padded(out, date.day, 2);
    case 'j': return write_padded(out, days - days_of({date.year, 1, 1}) + 1, 3);
    case 'H': return write_padded(out, seconds / 3600, 2);
    case 'I': return write_padded(out, (seconds / 3600 + 11) % 12 + 1, 2);
    case 'M': return write_padded(out, seconds / 60 % 60, 2);
    case 'S': return write_padded(out, seconds % 60, 2);
    case 'f': return write_decimals(out, time, std::max(time.decimals, 6));
    case 'p': return write_word(out, seconds / 3600 < 12 ? "AM" : "PM");
    case 'b':
    case 'h': return write_word(out, kMonths[date.month - 1].substr(0, 3));
    case 'B': return write_word(out, kMonths[date.month - 1]);
    case 'a': return write_word(out, weekday.substr(0, 3));
    case 'A': return write_word(out, weekday);
    case 'z': return write_offset(out, offset);
    case 'Z': return offset == 0 ? write_word(out, "UTC") : write_offset(out, offset);
    case '%': return write_word(out, "%");
    default: return write_moment(out, time, expansion(code));
  }
}

}  // namespace

CivilDate civil_date(int64_t days) {
  // std::chrono's years end at 32,767; the calendar repeats every 400.
  constexpr int64_t kDaysInEra = 146'097;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days % kDaysInEra))};
  return {static_cast<int>(date.year()) + static_cast<int>(days / kDaysInEra * 400),
          static_cast<int>(static_cast<unsigned>(date.month())), static_cast<int>(static_cast<unsigned>(date.day()))};
}

int64_t days_of(CivilDate date) {
  return std::chrono::sys_days(std::chrono::year(date.year) / date.month / date.day).time_since_epoch().count();
}

int days_in_month(int year, int month) {
  return static_cast<int>(static_cast<unsigned>((std::chrono::year(year) / month / std::chrono::last).day()));
}

void check_moment_format(std::string_view format) {
  constexpr std::string_view kCodes = "YymdejHIMSfpbhBaAzZFDTRr%";
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2)) {
    if (at + 1 == format.size() || kCodes.find(format[at + 1]) == std::string_view::npos) {
      refuse("{} is no date code; the codes are % and one of {}", quote(format.substr(at, 2)), kCodes);
    }
  }
  if (!format.empty() && format.find('%') == std::string_view::npos) {
    refuse(R"({} holds no date code; write it as in "%d/%m/%Y")", quote(format));
  }
}

const Flaw* parse_wall_time(std::string_view text, std::string_view format, WallTime& time) {
  if (text.empty() || !is_digit(text.front()) || !is_digit(text.back())) text = trim(text);
  MomentReader reader(text);
  if (!format.empty()) return reader.by_format(format) && reader.at_end() ? reader.result(time) : &kNotFormat;
  if (reader.usual_date() && reader.usual_time() && reader.at_end()) return reader.result(time);
  return MomentReader(text).by_format("%d/%m/") || MomentReader(text).by_format("%d-%m-") ? &kDayOrMonth : &kNotDate;
}

std::optional<int> parse_offset(std::string_view text) { return MomentReader(text).whole_offset(); }

const Flaw* parse_timestamp(std::string_view text, std::string_view format, int64_t& micros) {
  WallTime time;
  const Flaw* flaw = parse_wall_time(text, format, time);
  micros = time.micros - time.offset.value_or(0) * kMicrosPerSecond;
  return flaw == nullptr && time.nanos != 0 ? &kTooFine : flaw;
}

const Flaw* parse_date(std::string_view text, std::string_view format, int32_t& days) {
  WallTime time;
  const Flaw* unread = parse_wall_time(text, format, time);
  const Flaw* cut = day_of_time(time, days);
  return unread != nullptr ? unread : cut;
}

const Flaw* day_of_time(const WallTime& time, int32_t& days) {
  days = static_cast<int32_t>(floor_divide(time.micros, kMicrosPerDay));
  return time.micros % kMicrosPerDay != 0 || time.nanos != 0 ? &kHasTime : nullptr;
}

bool parse_iso_date(const char* text, int32_t& days) {
  const uint64_t front = load<uint64_t>(text) ^ load<uint64_t>("0000-00-");
  const uint64_t digits =
      (front & 0xFFFFFFFF) | (front >> 8U & 0xFFFF00000000) | uint64_t{load<uint16_t>(text + 8) ^ 0x3030U} << 48U;
  const uint64_t pairs = digits * 10 + (digits >> 8U);
  const std::chrono::year_month_day date(
      std::chrono::year(static_cast<int>((pairs & 0xFFU) * 100 + (pairs >> 16U & 0xFFU))),
      std::chrono::month(pairs >> 32U & 0xFFU), std::chrono::day(pairs >> 48U & 0xFFU));
  days = static_cast<int32_t>(std::chrono::sys_days(date).time_since_epoch().count());
  return (non_digits(digits) | (front & 0xFF0000FF00000000)) == 0 && date.ok();
}

bool parse_iso_timestamp(std::string_view text, int64_t& micros) {
  constexpr size_t kWhole = 19;
  int32_t days = 0;
  if (text.size() < kWhole || text.size() > kWhole + 7 || !parse_iso_date(text.data(), days) ||
      (text[10] != ' ' && text[10] != 'T'))
    return false;
  uint64_t fraction = 0;
  if (text.size() > kWhole &&
      (text[kWhole] != '.' || !parse_short_digits(text.data() + kWhole + 1, text.size() - kWhole - 1, fraction)))
    return false;
  const uint64_t digits = load<uint64_t>(text.data() + 11) ^ load<uint64_t>("00:00:00");
  const uint64_t pairs = digits * 10 + (digits >> 8U);
  const auto part = [pairs](unsigned shift) { return static_cast<int64_t>(pairs >> shift & 0xFFU); };
  micros = days * kMicrosPerDay + ((part(0) * 60 + part(24)) * 60 + part(48)) * kMicrosPerSecond +
           static_cast<int64_t>(fraction) * kSmallPowers[kWhole + 7 - text.size()];
  return (non_digits(digits) | (digits & 0x0000FF0000FF0000)) == 0 && part(0) < 24 && part(24) < 60 && part(48) < 60;
}

char* write_date(char* out, int32_t days) {
  const CivilDate date = civil_date(days);
  const bool usual = date.year >= 0 && date.year <= 9999;
  const uint64_t digits = spread_digits((usual ? date.year * 10'000 : 0) + date.month * 100 + date.day) | kZeros;
  store(out, digits);
  out = usual ? out + 4 : write_year(out, date.year);
  store(out, uint64_t{0x2D00002D} | (digits >> 24U & 0xFFFF00U) | (digits >> 16U & 0xFFFF00000000));
  return out + 6;
}

char* write_timestamp(char* out, int64_t micros) {
  out = write_whole_seconds(out, micros);
  const auto within = static_cast<uint64_t>(micros_within(micros, kMicrosPerSecond));
  if (within == 0) return out;
  const uint64_t fraction = spread_digits(within * 100);
  *out = '.';
  store(out + 1, fraction | kZeros);
  return out + 9 - std::countl_zero(fraction) / 8;
}

char* write_wall_time(char* out, const WallTime& time, bool ends_in_z) {
  out = write_whole_seconds(out, time.micros);
  if (time.decimals > 0) out = write_decimals(write_word(out, "."), time, time.decimals);
  if (!time.offset) return out;
  return ends_in_z ? write_word(out, "Z") : write_offset(out, *time.offset);
}

char* write_moment(char* out, const WallTime& time, std::string_view format) {
  for (size_t i = 0; i < format.size(); ++i) {
    out = format[i] == '%' ? write_code(out, time, format[++i]) : write_word(out, format.substr(i, 1));
  }
  return out;
}

}  // namespace rowturn
