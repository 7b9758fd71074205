#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/data/number_format.hpp"

namespace rowturn {

using Int128 = __int128;
using UInt128 = unsigned __int128;
constexpr int kMaxPrecision = 38;
/// An int64 holds every decimal of this many digits.
constexpr int kInt64Digits = 18;
/// A float64 tells apart all decimals of this many digits.
constexpr int kFloatDigits = 15;

/// 10 to the power of 0 to 38.
Int128 power_of_ten(int exponent);

enum class Kind : uint8_t {
  undeclared,  ///< exact text that nobody has given a type
  string,
  boolean,
  int32,
  int64,
  float64,
  decimal,
  date,
  timestamp,
  other,  ///< any other Arrow type, carried unchanged
};

constexpr int kMicroDecimals = 6;
constexpr int kNanoDecimals = 9;

/// How a timestamp counts from 1970. Our own has microseconds and no zone; Arrow's may differ in both.
struct ClockKind {
  int decimals = kMicroDecimals;  ///< of a second: 0, 3, 6 or 9
  std::string zone;               ///< with one, the count is that of UTC

  bool is_utc() const;
  bool operator==(const ClockKind&) const = default;
};

/// Which values of a text column were JSON, and are written as such.
enum class JsonValues : uint8_t { none, nested, all };

class ForeignType;

struct Type {
  Kind kind = Kind::undeclared;
  int size = 0;  ///< a decimal's precision, or a string's most characters (0 for any number)
  int scale = 0;
  /// The Arrow type of `other`; for a string, the layout in which it arrived and will leave.
  std::shared_ptr<const ForeignType> foreign;
  /// How numbers are spelt in a text column, if its source says so. It plays no part in equality.
  std::shared_ptr<const NumberFormat> marks;
  /// How far ahead of UTC a timestamp from the local clock is; unset if a column mixes clocks. No part of equality.
  std::optional<int> seconds_ahead = 0;
  /// No part of equality.
  JsonValues json = JsonValues::none;

  static Type decimal(int precision, int scale) { return {Kind::decimal, precision, scale}; }
  /// Reads `int64`, `decimal(9,2)` and so on; refuses anything else.
  static Type parse(std::string_view name);
  /// The type of a column that can hold nothing but nulls.
  static Type null() { return {Kind::other}; }

  bool is_null() const { return kind == Kind::other && !foreign; }
  bool is_binary() const;
  bool is_nested() const;
  bool is_text() const { return kind == Kind::undeclared || kind == Kind::string; }
  bool is_integer() const { return kind == Kind::int32 || kind == Kind::int64; }
  bool is_number() const { return is_integer() || kind == Kind::float64 || kind == Kind::decimal; }
  bool is_moment() const { return kind == Kind::date || kind == Kind::timestamp; }
  /// Whether it is a timestamp of another clock than ours.
  bool is_clocked() const { return kind == Kind::other && clock(); }
  /// Whether it is a date or a timestamp, of any clock.
  bool is_time() const { return is_moment() || is_clocked(); }
  bool is_uuid() const { return kind == Kind::other && native().is_text(); }

  std::string name() const;
  /// That of any timestamp.
  std::optional<ClockKind> clock() const;
  /// A timestamp of another clock. This type must be `is_clocked`.
  Type with_clock(const ClockKind& other) const;
  /// Our own type that holds a foreign one's values (int64 for uint16), or this type.
  Type native() const;
  /// The type to calculate in: the native one, unless that would lose a zone, nanoseconds or being a UUID.
  Type working() const;
  /// An integer type as the decimal that holds it, or this type.
  Type as_decimal() const;

  bool operator==(const Type& other) const;
};

/// The narrowest type that holds both without loss, if there is one.
std::optional<Type> common_type(const Type& a, const Type& b);
/// The same for values that are only matched, where a time in UTC may equal one without a zone.
std::optional<Type> common_key_type(const Type& a, const Type& b);

/// Calls `use` with a zero of the C++ type in which a number, date or timestamp is held.
template <class Use>
decltype(auto) with_value_type(Kind kind, Use&& use) {
  switch (kind) {
    case Kind::int32:
    case Kind::date: return use(int32_t{});
    case Kind::float64: return use(double{});
    case Kind::decimal: return use(Int128{});
    default: return use(int64_t{});
  }
}

}  // namespace rowturn
