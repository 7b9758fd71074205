#pragma once

#include <string_view>

#include "core/convert/format.hpp"

namespace rowturn {

/// How a text divides into records and fields. Plain lines have neither a delimiter nor a quote.
struct Dialect {
  char delimiter = 0;
  char quote = 0;
  bool trim = false;  ///< spaces may stand around a quoted field
  size_t max_record = size_t{64} << 20U;
  char escape = 0;  ///< makes the next character literal
};

/// The whole records at the front of a text.
struct Extent {
  size_t size = 0;
  size_t lines = 0;
  size_t records = 0;
  bool overlong = false;  ///< the next line alone is longer than `max_record`
};

/// Where the fields of those records are.
struct Structure : Extent {
  /// -1, and then the position of the delimiter or line end after each field. Of a CRLF, the LF is the line end.
  Rows separators;
  /// Line ends inside quotes, and escaped ones.
  Rows inner_line_ends;
  /// Ends of lines whose quote is never closed properly. Each such line is a record of one field.
  Rows broken_line_ends;
  bool has_quotes = false;
  bool has_doubled_quotes = false;
  bool has_returns = false;

  /// Adds the records that follow these in the text.
  void append(const Structure& more);
};

// `text` is padded, and starts at a record. With `complete`, it ends with a line end and nothing follows it.
Extent skim(std::string_view text, const Dialect& dialect, bool complete);
/// It may stop once its records have `enough` bytes.
Structure scan(std::string_view text, const Dialect& dialect, bool complete, size_t enough = SIZE_MAX);

/// The first line of a text, with its line end. It is empty if that end has not arrived yet.
std::string_view first_line(std::string_view text, bool complete);
std::string_view without_line_end(std::string_view line);

/// Which of the characters that need escaping a padded text holds, as bits.
struct Specials {
  static constexpr uint8_t kFirst = 1;
  static constexpr uint8_t kSecond = 2;
  static constexpr uint8_t kLineEnd = 4;
  static constexpr uint8_t kControl = 8;  ///< any below a space

  static Mask in_each(Pieces pieces, char first, char second);
  static uint8_t in(std::string_view text, char first, char second) { return in_each({&text, 1, 1}, first, second)[0]; }
};

}  // namespace rowturn
