#pragma once

#include <string>
#include <vector>

// How SQL is laid out in lines.

namespace rowturn::sql {

/// Stands for a line end of the layout, so that indenting never touches one inside a text or a name.
constexpr char kBreak = '\0';
std::string indented(std::string_view lines);
/// ` a, b` if that is short, else one indented item on each line.
std::string listed(const std::vector<std::string>& items);
std::string united(const std::vector<std::string>& selects);
/// A CASE with one of `cases` on each line. Unlike AND and OR, it is evaluated in order.
std::string cases_in_order(const std::vector<std::string>& cases);
/// A step of a WITH.
std::string step(std::string_view name, std::string_view body);

struct Select {
  std::vector<std::string> columns;
  std::string from;
  std::vector<std::string> clauses;
  bool is_distinct = false;

  std::string text() const;
  /// As a table called `t`.
  std::string nested() const;
};

}  // namespace rowturn::sql
