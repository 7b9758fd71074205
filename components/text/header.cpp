#include "components/text/header.hpp"

#include <unordered_map>
#include <unordered_set>

#include "core/text/numbers.hpp"
#include "core/text/unicode.hpp"

namespace rowturn {
namespace {

/// Names are looked for on later lines only in tables narrow enough for the copy to cost nothing.
constexpr size_t kMostRemembered = 20'000;

bool is_number(std::string_view text) {
  Numeral number;
  return parse_numeral(text, {.comma_may_divide = true}, number) == nullptr;
}

/// Whether `above` looks like a row of the same table as `row`: as wide, or with a number over a number. A narrower row
/// over a year is likelier a note.
bool continues_table(const SampleRow& above, const SampleRow& row) {
  const bool as_wide = above.cells.size() == row.cells.size();
  for (size_t i = 0; i < std::min(above.cells.size(), row.cells.size()); ++i) {
    const std::string& cell = row.cells[i];
    const bool is_year = cell.size() == 4 && cell > "1800" && cell < "2200";
    if (is_number(above.cells[i]) && is_number(cell) && (as_wide || (!is_year && i > 0))) return true;
  }
  return as_wide && !above.cells.back().empty();
}

/// Whether `row` names every column of `below` but the first, as the header of a cross table does.
bool heads_cross_table(const SampleRow& row, const SampleRow& below) {
  return row.cells.size() == below.cells.size() && row.cells[0].empty() && row.filled() + 1 == row.cells.size() &&
         row.filled() > 1;
}

std::vector<std::string> joined_names(std::span<const SampleRow> header, size_t width) {
  std::vector<std::string> names(width);
  for (const SampleRow& row : header) {
    std::string part;
    for (size_t i = 0; i < width; ++i) {
      const std::string cell = i < row.cells.size() ? row.cells[i] : "";
      if (!cell.empty() || &row == &header.back()) part = cell;
      if (!part.empty()) names[i] += names[i].empty() ? part : "_" + part;
    }
  }
  return names;
}

Schema distinct_columns(std::vector<std::string> names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = fmt::format("column_{}", i + 1);
  }
  std::unordered_set<std::string> taken(names.begin(), names.end());
  std::unordered_map<std::string, int> last_number;
  Schema schema;
  for (const std::string& name : names) {
    std::string free = name;
    if (const auto [entry, first] = last_number.emplace(name, 1); !first) {
      while (!taken.insert(free = fmt::format("{}_{}", name, ++entry->second)).second) {
      }
    }
    schema.add({std::move(free)});
  }
  return schema;
}

}  // namespace

size_t SampleRow::filled() const { return cells.size() - std::ranges::count(cells, std::string()); }

size_t first_filled(std::span<const SampleRow> sample, size_t from) {
  while (from < sample.size() && sample[from].filled() == 0) ++from;
  return from;
}

void HeaderOptions::declare(Options& options) {
  options.optional("header", rows, "How many header rows there are; several are joined by _.");
  options.optional("names", names, "Names that replace those of the first columns.");
  options.optional("skip", skip, "Lines above the header. Unset, titles are found.");
  options.optional("footer", footer, "Lines to leave out at the end, not counting blank ones.");
}

bool HeaderOptions::follows_titles(std::span<const SampleRow> sample, size_t row) const {
  if (skip || rows == 0 || row <= first_filled(sample) || row + rows > sample.size()) return false;
  const SampleRow& last = sample[row + rows - 1];
  bool comments = true;
  bool bare = true;
  const SampleRow* nearest = nullptr;
  const size_t filled = last.filled();
  for (const SampleRow& title : sample.first(row)) {
    if (title.filled() == 0) continue;
    if (title.filled() >= filled || heads_cross_table(title, last)) return false;
    comments = comments && title.cells[0].starts_with('#');
    bare = bare && title.cells.size() == 1;
    nearest = &title;
  }
  if (nearest == nullptr || sample[row].filled() == 0 || (comments && sample[row].cells[0].starts_with("# ")))
    return false;
  const size_t below = first_filled(sample, row + rows);
  if (below == sample.size()) return comments;
  if (sample[below].cells.size() < last.cells.size()) return false;
  if (comments) return true;
  if (sample[row - 1].filled() == 0) return !continues_table(*nearest, sample[row]);
  return bare && std::ranges::all_of(sample.subspan(row), [](const SampleRow& later) {
           return later.cells.size() >= 3 || later.filled() == 0;
         });
}

Schema HeaderOptions::columns(std::span<const SampleRow> sample) const {
  const auto header = sample.first(std::min(rows, sample.size()));
  size_t width = rows == 0 && !sample.empty() ? sample[0].cells.size() : 0;
  for (const SampleRow& row : header) width = std::max(width, row.cells.size());
  if (rows == 0) width = std::max(width, names.size());
  if (names.size() > width) refuse("names: there are {} names for {} columns", names.size(), width);
  const auto empty_at_end = [&](const SampleRow& row) {
    return row.cells.size() < width || row.cells[width - 1].empty();
  };
  while (width > std::max<size_t>(names.size(), 1) && std::ranges::all_of(sample, empty_at_end)) --width;

  std::vector<std::string> all = joined_names(header, width);
  std::ranges::copy(names, all.begin());
  Schema schema = distinct_columns(std::move(all));

  std::vector<SampleRow> later;
  for (size_t row = header.size(), cells = 0; row < sample.size() && cells < kMostRemembered; ++row) {
    cells += later.emplace_back(sample[row]).cells.size();
  }
  schema.explain_missing = [later = std::make_shared<std::vector<SampleRow>>(std::move(later))](std::string_view name) {
    const std::string wanted = fold_case(trim(name));
    for (const SampleRow& row : *later) {
      // Under a title, the header may not even have been divided at its own delimiter.
      const auto holds_name = [&](const std::string& cell) {
        const std::string text = fold_case(cell);
        const size_t at = text.find(wanted);
        const auto is_edge = [&](size_t i) {
          return i >= text.size() || std::string_view(",;|\t\"").find(text[i]) != std::string::npos;
        };
        return at != std::string::npos && is_edge(at - 1) && is_edge(at + wanted.size());
      };
      if (std::ranges::none_of(row.cells, holds_name)) continue;
      return fmt::format(R"(, but that name stands on line {}; if that is the header, set "skip": {})", row.line,
                         row.line - 1);
    }
    return std::string();
  };
  return schema;
}

}  // namespace rowturn
