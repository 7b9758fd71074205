#pragma once

#include <string>

#include "core/data/raw_vector.hpp"

// How a cell's stored value becomes text.

namespace rowturn {

/// What a number format says about a value's meaning. How it merely looks is ignored.
struct CellStyle {
  enum class Meaning : uint8_t { number, date, time, duration };

  Meaning meaning = Meaning::number;
  size_t least_digits = 0;  ///< of a code such as a postcode, whose format is all zeros

  static CellStyle of_builtin(size_t id);
  static CellStyle of_code(std::string_view code);
};

/// A number in its shortest exact form without an exponent, or a date or time in ISO form.
void append_number(std::string_view stored, CellStyle style, bool from_1904, Bytes& out);

/// Text, in which _x000D_ stands for a character that XML cannot hold.
void append_unescaped(std::string_view stored, Bytes& out);

}  // namespace rowturn
