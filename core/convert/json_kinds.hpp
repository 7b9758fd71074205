#pragma once

#include <algorithm>

#include "core/data/type.hpp"

namespace rowturn {

/// Whether a text starts as a JSON object or array does.
inline bool starts_nested(std::string_view text) { return text.starts_with('{') || text.starts_with('['); }

/// Without its line ends; nothing unless it is JSON.
std::optional<std::string> json_on_one_line(std::string_view text);

/// Finds the type of a column of JSON values: theirs, or undeclared where that varies or would lose digits.
class JsonKinds {
 public:
  /// A number's kind is `float64` if it has a point or an exponent, `int64` if it fits that, and else `decimal`.
  /// That of an object or an array is undeclared.
  void add(Kind kind, std::string_view text) {
    kinds_ |= bit(kind);
    if (kind == Kind::string && starts_nested(text)) check_string(text);
    if (text.size() > kFloatDigits && (kind == Kind::int64 || kind == Kind::float64)) check_digits(text);
    if (kind == Kind::float64 && std::ranges::any_of(text, [](char mark) { return mark > '9'; })) check_digits(text);
  }

  void add(const JsonKinds& other) {
    kinds_ |= other.kinds_;
    beyond_float_ = beyond_float_ || other.beyond_float_;
    string_like_nested_ = string_like_nested_ || other.string_like_nested_;
  }

  bool has_nested() const { return (kinds_ & bit(Kind::undeclared)) != 0; }
  Type type() const;

 private:
  static constexpr unsigned bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }
  void check_digits(std::string_view number);
  void check_string(std::string_view text);

  unsigned kinds_ = 0;
  bool beyond_float_ = false;
  bool string_like_nested_ = false;
};

}  // namespace rowturn
