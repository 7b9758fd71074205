#include "core/convert/table.hpp"

#include <fmt/format.h>

namespace rowturn {

Table Table::headed_by(std::span<const Field> fields) {
  Table table{.rows = {{}, {}}};
  for (const Field& field : fields) {
    table.right_aligned.push_back(field.type.native().is_number());
    table.rows[0].push_back(field.name);
    table.rows[1].push_back(field.type.name());
  }
  return table;
}

std::string Table::text() const {
  std::vector<size_t> widths(right_aligned.size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], display_width(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - display_width(cell), ' ');
      text += (i == 0 ? "" : "  ") + (right_aligned[i] ? padding + cell : cell + padding);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string with_commas(size_t number) { return fmt::to_string(fmt::group_digits(number)); }

}  // namespace rowturn
