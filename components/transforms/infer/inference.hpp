#pragma once

#include "core/convert/convert.hpp"

namespace rowturn {

/// Which types still hold every text that was seen of one column. The order of the texts does not matter.
class Inference {
 public:
  void add(const Column& column, const TypeSpec& spec);
  void add(const Inference& other);
  /// The narrowest of them; the null type if there was no value.
  Type type() const;

 private:
  bool add_number(std::string_view text, const NumberFormat& marks);
  void add_digits(int64_t whole, int64_t decimals);
  void add_decimals(int64_t decimals, bool end_in_zero);
  void add_moment(std::string_view text, const std::string& format);
  bool holds_numbers() const { return decimal_ || float_; }
  /// Whether reading the texts as numbers could merge two codes, or take a thousands mark for the decimal one.
  bool numbers_mislead() const;

  bool integer_ = true;
  bool decimal_ = true;
  bool float_ = true;
  bool date_ = true;
  bool timestamp_ = true;
  bool boolean_ = true;
  bool any_finite_ = false;  ///< so that a column of "Nan" or "INF" alone stays text
  int64_t whole_digits_ = 1;
  int64_t scale_ = 0;
  bool any_value_ = false;
  bool any_both_ways_ = false;           ///< such as 2.300
  bool any_decimal_comma_ = false;       ///< such as 1.250,50
  int64_t fewest_decimals_ = INT64_MAX;  ///< of those that have some
  int64_t most_decimals_ending_in_zero_ = 0;
};

}  // namespace rowturn
