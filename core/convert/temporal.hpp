#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/convert/flaw.hpp"

namespace rowturn {

constexpr int64_t kNanosPerMicro = 1000;
constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

constexpr int64_t floor_divide(int64_t value, int64_t by) { return value / by - (value % by < 0 ? 1 : 0); }

struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};
/// Days count from 1970-01-01.
CivilDate civil_date(int64_t days);
int64_t days_of(CivilDate date);
int days_in_month(int year, int month);

/// A date and time as a clock shows it.
struct WallTime {
  int64_t micros = 0;         ///< since that clock showed the start of 1970
  int nanos = 0;              ///< beyond those
  int decimals = 6;           ///< of a second, to write
  std::optional<int> offset;  ///< seconds ahead of UTC, if that is known
};

/// Refuses a `format` with a code that we do not know.
void check_moment_format(std::string_view format);

/// Reads microseconds since 1970, by `format` or, if that is empty, in any spelling that leaves no doubt.
const Flaw* parse_timestamp(std::string_view text, std::string_view format, int64_t& micros);
const Flaw* parse_date(std::string_view text, std::string_view format, int32_t& days);
const Flaw* parse_wall_time(std::string_view text, std::string_view format, WallTime& time);
/// Seconds ahead of UTC, for a text such as `+05:30`.
std::optional<int> parse_offset(std::string_view text);
/// The day, with a flaw unless the time is its midnight.
const Flaw* day_of_time(const WallTime& time, int32_t& days);

/// Only `2024-03-04`, and `2024-03-04 05:06:07` with a space or T and any whole microseconds, but fast. They take
/// padded texts.
bool parse_iso_date(const char* text, int32_t& days);
bool parse_iso_timestamp(std::string_view text, int64_t& micros);

/// Each writes at most 32 bytes, and returns their end.
char* write_date(char* out, int32_t days);
char* write_timestamp(char* out, int64_t micros);
/// With all its decimals, and then its offset, if it has one, or `Z` in place of that.
char* write_wall_time(char* out, const WallTime& time, bool ends_in_z);
constexpr size_t kLongestWallTime = 48;
/// Writes by strftime's codes: at most `kLongestCode` bytes for each byte of `format`.
char* write_moment(char* out, const WallTime& time, std::string_view format);
constexpr size_t kLongestCode = 8;

}  // namespace rowturn
