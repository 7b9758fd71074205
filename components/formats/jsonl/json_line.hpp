#pragma once

#include <simdjson.h>

#include <span>
#include <vector>

#include "core/data/type.hpp"

namespace rowturn {

/// Reads one JSON object at a time. Numbers stay text, so that they convert by the same rules as everywhere.
///
/// Programs write line after line with the same keys. So simdjson reads a line, and those after it that differ only in
/// their plain values are read by stepping over the text between the values.
class JsonLine {
 public:
  struct Member {
    std::string_view key;
    std::string_view text;         ///< no data for null
    Kind kind = Kind::undeclared;  ///< as `JsonKinds` takes it; undeclared for an object or array, which stays JSON
  };

  /// Returns why the line is no row, or nothing. A line end and padding follow it, and it stays where it is while
  /// others are read. It `is_plain` if it has no backslash and no control character.
  std::string_view read(std::string_view line, bool is_plain);
  /// Good until the next `read`. Their texts are padded.
  std::span<const Member> members() const { return members_; }
  /// Whether the keys are certainly those of the last line that was a row.
  bool same_keys() const { return same_keys_; }

 private:
  bool read_like_last(std::string_view line);
  bool parse(std::string_view line, bool is_plain);
  static bool read_value(simdjson::ondemand::value& value, bool is_plain, Member& member);
  bool repeats_a_key() const;

  simdjson::ondemand::parser parser_;
  std::vector<Member> members_;
  std::vector<std::string_view> joints_;  ///< what stood before each value and after the last; none if that is no guide
  bool same_keys_ = false;
};

}  // namespace rowturn
