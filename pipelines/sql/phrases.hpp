#pragma once

#include "core/options/types.hpp"
#include "pipelines/sql/dialect.hpp"

namespace rowturn::sql {

class Checks;

/// An SQL expression.
struct Sql {
  std::string text;
  Type type;
  bool is_atom = true;  ///< it needs no parentheses
  bool is_condition = false;
  std::optional<Constant> constant;
  bool is_column = false;
  bool is_wide = false;  ///< if it is an integer, the database is sure to give it 64 bits
  /// Where empty text is null and this may be empty: the condition that it is not null in the engine.
  std::string presence;
};

/// Fills {0}, {1}... in `pattern`, with parentheses where a part needs them.
Sql fill(std::string_view pattern, const std::vector<Sql>& parts, Type type = {});
/// As `fill`, for a pattern that is true or false.
Sql test(std::string_view pattern, const std::vector<Sql>& parts);
Sql integer(int64_t value);
/// For conditions that hold no OR.
Sql all_of(const std::vector<Sql>& conditions);
/// These are no deeper for many conditions than for two. Null counts as false.
Sql any_of(const std::vector<Sql>& conditions);
Sql none_of(const std::vector<Sql>& conditions);
/// The condition that the engine's values are not null; nothing if they are all constants that are not.
std::optional<Sql> none_null(std::span<const Sql> values);

/// Names, constants and conversions in one dialect.
struct Phrases {
  const Dialect& dialect;
  /// An undeclared column may be a database's number without a scale, and not text.
  bool has_bare_numbers = false;
  /// A string column without a size may be a database's UUID, time or JSON, which takes no collation or function.
  bool has_seeming_texts = false;
  Checks* checks = nullptr;  ///< of the node at hand

  std::string name(std::string_view text) const { return enclose(text, dialect.open, dialect.close); }
  Sql column(const Field& field) const {
    return {.text = name(field.name), .type = field.type.native(), .is_column = true};
  }
  /// The first row of `value`.
  Sql literal(const Column& value, const Type& type) const;
  Sql literal(const std::string& text, const Type& type) const;

  /// One of the dialect's words, applied to values.
  Sql say(std::string_view word, std::vector<Sql> parts, Type type = {}) const;
  /// A bool in the form that a column, or that WHERE, takes.
  Sql as_value(Sql sql) const;
  Sql as_condition(const Sql& sql) const;
  /// The same value, such that it sorts as the engine's does.
  Sql as_ordered(const Sql& sql) const;
  Sql as_text(const Sql& sql) const;
  /// The same value, such that it equals only what the engine's does, whatever the database's collation.
  Sql as_exact(const Sql& sql) const;
  /// Where empty text is null, a text with one character before it, so that only the engine's null is.
  Sql as_never_empty(const Sql& text) const;
  Sql length(const Sql& text) const;
  Sql round(const Sql& number, const Sql& places) const;

  Sql cast(const Sql& sql, const Type& type) const;
  /// Converts as a `types` option does.
  Sql convert(const Sql& sql, const TypeSpec& to) const;
  /// Converts to a type that holds every value, leaving unsaid what any database does by itself.
  Sql widen(const Sql& sql, const Type& to) const;

  /// These add a check for `overflow`.
  void check_range(const Sql& number, int64_t least, int64_t most) const;
  void check_digits(const Sql& number, int digits) const;
  void check_fit(const Sql& number, const Type& type) const;
};

}  // namespace rowturn::sql
