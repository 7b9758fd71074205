#pragma once

#include <string>
#include <string_view>

#include "core/convert/digits.hpp"
#include "core/convert/flaw.hpp"
#include "core/data/type.hpp"

namespace rowturn {

/// A number as `digits` x 10^`exponent`, exactly as it was written.
struct Numeral {
  bool negative = false;
  std::string digits;  ///< without leading zeros; empty for 0
  int64_t exponent = 0;
};

/// Reads any accepted spelling of a finite number.
const Flaw* parse_numeral(std::string_view text, const NumberFormat& marks, Numeral& number);

const Flaw* parse_integer(std::string_view text, const NumberFormat& marks, int64_t& value);
const Flaw* parse_integer(std::string_view text, const NumberFormat& marks, int32_t& value);
const Flaw* parse_decimal(std::string_view text, const NumberFormat& marks, const Type& type, Int128& value);
const Flaw* parse_float(std::string_view text, const NumberFormat& marks, double& value);
const Flaw* parse_bool(std::string_view text, bool& value);
/// Whether a text such as 2.300 would be another number if its point grouped thousands.
bool reads_both_ways(std::string_view text);
/// Whether a text is a number only if a comma starts its decimals and points group its thousands.
bool shows_decimal_comma(std::string_view text);

/// Whether a number is still the same one when it is read as a float64 and written again.
bool float_keeps(std::string_view text, const NumberFormat& marks);

/// Reads the numbers in padded texts that are short and leave no doubt; any other is left to the functions above.
class ShortNumbers {
 public:
  explicit ShortNumbers(const NumberFormat& marks)
      : point_(marks.point()), decimals_in_doubt_(marks.point_may_group && !marks.settled() ? 3 : SIZE_MAX) {}

  [[gnu::always_inline]] bool read(std::string_view text, ShortNumber& number) const {
    return parse_short_number(text, point_, number) && number.decimals != decimals_in_doubt_;
  }

 private:
  char point_;
  size_t decimals_in_doubt_;  ///< 3 if the mark might also group thousands
};

}  // namespace rowturn
