#include "core/text/table.hpp"

#include <fmt/format.h>
#include <ranges>

#include "core/text/unicode.hpp"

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

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
  std::string shown;
  const std::string valid = escape_bad_bytes(text);
  for (size_t at = 0; at < valid.size(); ++at) {
    // U+0080 to U+009F are controls too.
    const bool is_wide_control = valid[at] == '\xC2' && static_cast<unsigned char>(valid[at + 1]) < 0xA0;
    at += is_wide_control ? 1 : 0;
    const auto byte = static_cast<unsigned char>(valid[at]);
    const bool control = is_wide_control || byte < ' ' || byte == 0x7F;
    shown += byte == '\n' ? "\\n" : control ? fmt::format("\\x{:02X}", byte) : std::string(1, valid[at]);
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const auto line : std::views::split(text, '\n')) shown.append(printable(std::string_view(line))).push_back('\n');
  if (!shown.empty()) shown.pop_back();
  return shown;
}

std::string with_commas(size_t number) { return fmt::to_string(fmt::group_digits(number)); }

}  // namespace rowturn
