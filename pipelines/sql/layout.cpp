#include "pipelines/sql/layout.hpp"

#include <fmt/ranges.h>

namespace rowturn::sql {

std::string indented(std::string_view lines) {
  std::string text{kBreak, ' ', ' '};
  for (const char letter : lines) (text += letter).append(letter == kBreak ? 2 : 0, ' ');
  return text;
}

std::string listed(const std::vector<std::string>& items) {
  constexpr size_t kLongestLine = 80;
  const std::string line = fmt::format(" {}", fmt::join(items, ", "));
  return line.size() <= kLongestLine ? line : indented(fmt::to_string(fmt::join(items, std::string{',', kBreak})));
}

std::string united(const std::vector<std::string>& selects) {
  return fmt::to_string(fmt::join(selects, fmt::format("{0}UNION ALL{0}", kBreak)));
}

std::string cases_in_order(const std::vector<std::string>& cases) {
  return fmt::format("CASE{}{}END", indented(fmt::to_string(fmt::join(cases, std::string(1, kBreak)))), kBreak);
}

std::string step(std::string_view name, std::string_view body) {
  return fmt::format("{} AS ({}{})", name, indented(body), kBreak);
}

std::string Select::text() const {
  std::string lines = (is_distinct ? "SELECT DISTINCT" : "SELECT") + listed(columns) + kBreak + "FROM " + from;
  for (const std::string& clause : clauses) lines += kBreak + clause;
  return lines;
}

std::string Select::nested() const { return fmt::format("({}{}) t", indented(text()), kBreak); }

}  // namespace rowturn::sql
