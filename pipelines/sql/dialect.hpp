#pragma once

#include <map>

#include "components/shared/sql/sql_words.hpp"

namespace rowturn::sql {

/// How to say one thing, with {0}, {1}... for its parts. An empty one cannot be said.
using Words = std::map<std::string_view, std::string_view>;

/// What a dialect says unless it has a word of its own.
const Words& standard_words();

/// Where one database's SQL differs from the standard.
struct Dialect {
  /// How the native PIVOT names its columns, if there is one.
  enum class Pivot : uint8_t { none, by_alias, by_key, by_list };
  enum class Unpivot : uint8_t { none, native, native_without_nulls };

  std::string_view name;
  SqlTypes types;
  char open = '"';
  char close = '"';
  Pivot pivot = Pivot::none;
  Unpivot unpivot = Unpivot::none;
  bool has_booleans = true;  ///< else a condition is no value, and a bool is 0 or 1
  bool names_ignore_case = false;
  bool escapes_backslashes = false;
  bool creating_commits = false;
  bool empty_text_is_null = false;
  bool collates_loosely = false;  ///< by default, texts that differ in case are equal
  bool nests_steps = true;        ///< a WITH may stand in a step of another
  /// How its values behave otherwise than the engine's, for the comment at the top.
  std::string_view caveat;
  Words words;

  /// Refuses what the dialect cannot say.
  std::string_view word(std::string_view key) const;

  static const Dialect& called(std::string_view name);
  static std::vector<std::string> names();
};

}  // namespace rowturn::sql
