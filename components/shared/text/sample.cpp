#include "components/shared/text/sample.hpp"

#include <charconv>
#include <ranges>

#include "core/base/unicode.hpp"
#include "core/convert/numbers.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

constexpr size_t kColumnsJudged = 200;
constexpr size_t kRowsJudged = 20;

enum class CellKind : uint8_t { text, number, date };

bool spells_date(std::string_view cell) {
  return std::ranges::any_of(
      std::array{"", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"}, [&](std::string_view format) {
        int64_t micros = 0;
        return parse_timestamp(format.empty() ? cell : cell.substr(0, cell.find(' ')), format, micros) == nullptr;
      });
}

CellKind kind_of(std::string_view cell) {
  if (std::ranges::none_of(cell, is_digit)) return CellKind::text;
  if (spells_date(cell) && !std::ranges::all_of(cell, is_digit)) return CellKind::date;
  return spells_number(cell) ? CellKind::number : CellKind::text;
}

/// The kind of most of a column's filled cells.
CellKind kind_of_column(std::span<const SampleRow> rows, size_t column) {
  std::array<size_t, 3> counts{};
  for (const SampleRow& row : rows.first(std::min(rows.size(), kRowsJudged))) {
    if (column < row.cells.size() && !row.cells[column].empty())
      ++counts[std::to_underlying(kind_of(row.cells[column]))];
  }
  return static_cast<CellKind>(std::ranges::max_element(counts) - counts.begin());
}

/// Whether a cell is one of three that count up evenly after a named column, as months or age groups do.
bool is_in_series(const SampleRow& row, size_t column) {
  const auto number_at = [&](size_t at) -> std::optional<int64_t> {
    if (at >= row.cells.size()) return std::nullopt;
    const std::string_view cell = row.cells[at];
    int value = 0;
    const auto [end, error] = std::from_chars(cell.begin(), cell.end(), value);
    return error == std::errc() && end == cell.end() ? std::optional(value) : std::nullopt;
  };
  if (number_at(0)) return false;
  for (size_t first = column - std::min<size_t>(column, 2); first <= column; ++first) {
    const auto low = number_at(first);
    const auto middle = number_at(first + 1);
    const auto high = number_at(first + 2);
    if (low && middle && high && *middle > *low && *high - *middle == *middle - *low) return true;
  }
  return false;
}

bool holds_years(std::span<const SampleRow> rows, size_t column) {
  return std::ranges::all_of(rows, [&](const SampleRow& row) {
    return column >= row.cells.size() || row.cells[column].empty() || spells_year(row.cells[column]);
  });
}

}  // namespace

size_t SampleRow::filled() const { return cells.size() - std::ranges::count(cells, std::string()); }

std::string_view SampleRow::first_filled_cell() const {
  const auto found = std::ranges::find_if_not(cells, &std::string::empty);
  return found == cells.end() ? std::string_view() : *found;
}

bool SampleRow::has_values() const {
  return std::ranges::any_of(cells | std::views::take(kColumnsJudged),
                             [](const std::string& cell) { return kind_of(cell) != CellKind::text; });
}

size_t first_filled(std::span<const SampleRow> sample, size_t from) {
  while (from < sample.size() && sample[from].filled() == 0) ++from;
  return from;
}

bool spells_number(std::string_view cell) {
  Numeral number;
  return parse_numeral(cell, {.decimal = '.'}, number) == nullptr ||
         parse_numeral(cell, {.decimal = ','}, number) == nullptr;
}

bool spells_year(std::string_view cell) {
  return cell.size() == 4 && std::ranges::all_of(cell, is_digit) && cell > "1800" && cell < "2200";
}

HeaderEvidence HeaderEvidence::of(const SampleRow& row, std::span<const SampleRow> below) {
  HeaderEvidence evidence;
  for (size_t column = 0; column < std::min(row.cells.size(), kColumnsJudged); ++column) {
    const std::string& cell = row.cells[column];
    const CellKind kind = kind_of_column(below, column);
    if (cell.empty() || kind == CellKind::text) continue;
    const bool is_label =
        kind_of(cell) != kind || is_in_series(row, column) || (spells_year(cell) && !holds_years(below, column));
    ++(is_label ? evidence.labels : evidence.values);
  }
  return evidence;
}

}  // namespace rowturn
