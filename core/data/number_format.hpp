#pragma once

#include <string>

namespace rowturn {

/// The marks in a number, as far as the package names them or a file's separator hints at them.
struct NumberFormat {
  char decimal = 0;
  std::string thousands;
  bool point_may_group = false;   ///< as in a file with semicolons, where 1.250 is in doubt
  bool comma_may_divide = false;  ///< as in that file too, where 1,5 is not

  /// The decimal mark to expect.
  char point() const {
    return decimal != 0 ? decimal : thousands == "." || (comma_may_divide && thousands != ",") ? ',' : '.';
  }
  bool settled() const { return decimal != 0 || thousands == "." || thousands == ","; }

  /// Whether 2.300 is read with a decimal point only because that is usual.
  bool assumes_point() const { return !settled() && !point_may_group; }

  /// These marks, and where they are silent those of `usual`.
  NumberFormat over(const NumberFormat& usual) const {
    NumberFormat marks = *this;
    if (decimal == 0 && thousands != std::string(1, usual.decimal)) marks.decimal = usual.decimal;
    if (thousands.empty() && usual.thousands != std::string(1, marks.decimal)) marks.thousands = usual.thousands;
    marks.point_may_group = point_may_group || usual.point_may_group;
    marks.comma_may_divide = comma_may_divide || usual.comma_may_divide;
    return marks;
  }

  bool operator==(const NumberFormat&) const = default;
};

}  // namespace rowturn
