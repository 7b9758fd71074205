// A guess may cost a row, so it goes only as far as the rows bear it out. Lines are titles if they could not be part of
// the table: they are comments, or are narrower than the header and set off from it. The more they look like a table
// themselves, the more the header must show that it is one, by standing as text over numbers or dates. In doubt the
// first line is the header, and the error that follows names "skip". Every guess that could cost data is a warning.

#include "components/shared/text/table_head.hpp"

#include <unordered_map>
#include <unordered_set>

#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

/// Names are looked for on later lines only in tables narrow enough for the copy to cost nothing.
constexpr size_t kMostRemembered = 20'000;
constexpr size_t kMostTitles = 30;
/// More titles than these, or more with several cells, may be a table of their own.
constexpr size_t kUsualTitles = 10;
constexpr size_t kUsualDividedTitles = 2;

bool is_comment(const SampleRow& row) { return row.filled() > 0 && row.cells[0].starts_with('#'); }

/// A comment that is a sentence, and so no header that starts with #.
bool is_remark(const SampleRow& row) { return is_comment(row) && std::ranges::count(row.cells[0], ' ') >= 3; }

/// Whether `above` looks like a row of the same table as `row`: as wide, or with a number over a number. A narrower row
/// over a year is likelier a note.
bool continues_table(const SampleRow& above, const SampleRow& row) {
  const bool as_wide = above.cells.size() == row.cells.size();
  for (size_t i = 0; i < std::min(above.cells.size(), row.cells.size()); ++i) {
    const std::string& cell = row.cells[i];
    if (spells_number(above.cells[i]) && spells_number(cell) && (as_wide || (!spells_year(cell) && i > 0))) return true;
  }
  return as_wide && !above.cells.back().empty();
}

/// Whether `row` names every column of `below` but the first, as the header of a cross table does.
bool heads_cross_table(const SampleRow& row, const SampleRow& below) {
  return row.cells.size() == below.cells.size() && row.cells[0].empty() && row.filled() + 1 == row.cells.size() &&
         row.filled() > 1;
}

/// What the lines above a possible header are like.
struct Titles {
  size_t lines = 0;    ///< that are neither blank nor comments
  size_t divided = 0;  ///< those of them with several filled cells
  bool any_divided_comment = false;
  bool any_separator = false;
  bool any_like_header = false;  ///< about as wide and as full
  bool any_as_full = false;      ///< so that it is no title
  const SampleRow* last = nullptr;

  Titles(std::span<const SampleRow> above, const SampleRow& header) {
    const size_t header_filled = header.filled();
    for (const SampleRow& row : above) {
      const size_t filled = row.filled();
      if (filled == 0 || is_remark(row)) continue;
      any_like_header = any_like_header || (row.cells.size() >= header.cells.size() && 2 * filled > header_filled);
      if (is_comment(row)) {
        any_divided_comment = any_divided_comment || filled > 1;
        continue;
      }
      ++lines;
      divided += filled > 1 ? 1 : 0;
      any_separator = any_separator || row.cells.size() > 1;
      any_as_full = any_as_full || filled >= header_filled || heads_cross_table(row, header);
      last = &row;
    }
  }
};

/// Whether all the rows above `sample[row]` are titles, so that it starts a header of `rows` rows.
bool follows_titles(std::span<const SampleRow> sample, size_t row, size_t rows) {
  if (sample[row].filled() == 0 || is_remark(sample[row])) return false;
  const SampleRow& header = sample[row + rows - 1];
  const auto body = sample.subspan(first_filled(sample, row + rows));
  const Titles titles(sample.first(row), header);
  if (titles.any_as_full || titles.lines > kMostTitles) return false;
  if (body.empty() ? titles.lines > 0 : body[0].cells.size() < header.cells.size()) return false;

  const auto is_wide_or_blank = [](const SampleRow& later) { return later.cells.size() >= 3 || later.filled() == 0; };
  const bool is_set_off =
      titles.lines == 0 || (sample[row - 1].filled() == 0
                                ? !continues_table(*titles.last, sample[row])
                                : !titles.any_separator && std::ranges::all_of(sample.subspan(row), is_wide_or_blank));
  if (!is_set_off) return false;

  const auto evidence = HeaderEvidence::of(header, body);
  if (titles.any_like_header || titles.lines > kUsualTitles || titles.divided > kUsualDividedTitles)
    return evidence.shows_header();
  return !evidence.shows_data() || (titles.divided == 0 && !titles.any_divided_comment);
}

std::vector<std::string> joined_names(std::span<const SampleRow> header, size_t width, bool labels_extend) {
  std::vector<std::string> names(width);
  std::vector<bool> starts_group(width);  // has a label of its own in a row above
  for (const SampleRow& row : header) {
    std::string_view label;
    for (size_t i = 0; i < width; ++i) {
      const std::string_view cell = i < row.cells.size() ? std::string_view(row.cells[i]) : "";
      if (!cell.empty() || starts_group[i] || !labels_extend || &row == &header.back()) label = cell;
      if (!cell.empty()) starts_group[i] = true;
      if (!label.empty()) names[i].append(names[i].empty() ? "" : "_").append(label);
    }
  }
  return names;
}

/// One for each column, without nameless last ones that are empty. They may repeat.
std::vector<std::string> column_names(std::span<const SampleRow> table, const HeadOptions& options,
                                      bool labels_extend) {
  const auto header = table.first(std::min(options.header_rows(), table.size()));
  const std::vector<std::string>& given = options.names;
  size_t width = header.empty() ? std::max(given.size(), table.empty() ? 0 : table[0].cells.size()) : 0;
  for (const SampleRow& row : header) width = std::max(width, row.cells.size());
  if (given.size() > width) refuse("names: there are {} names for {} columns", given.size(), width);
  const auto empty_at_end = [&](const SampleRow& row) {
    return row.cells.size() < width || row.cells[width - 1].empty();
  };
  while (width > std::max<size_t>(given.size(), 1) && std::ranges::all_of(table, empty_at_end)) --width;

  std::vector<std::string> names = joined_names(header, width, labels_extend);
  std::ranges::copy(given, names.begin());
  for (size_t i = 0; i < width; ++i) {
    if (names[i].empty()) names[i] = fmt::format("column_{}", i + 1);
  }
  return names;
}

Schema distinct_columns(const std::vector<std::string>& names) {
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

/// Tells of a missing column that its name stands in one of `rows`.
std::function<Diagnostic(std::string_view)> finder_of_names(std::span<const SampleRow> rows) {
  std::vector<SampleRow> later;
  for (size_t row = 0, cells = 0; row < rows.size() && cells < kMostRemembered; ++row) {
    cells += later.emplace_back(rows[row]).cells.size();
  }
  return [later = std::make_shared<std::vector<SampleRow>>(std::move(later))](std::string_view name) {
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
      return diagnose(", but that name stands on line {}; if that is the header, set {}", row.line,
                      Setting{"skip", std::to_string(row.line - 1)});
    }
    return Diagnostic();
  };
}

bool labels_total(std::string_view cell) {
  static constexpr auto kLabels = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "subtotal", "sub-total", "overall total", "total général", "total general",
       "sum", "summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "totaal", "totale"});
  constexpr size_t kLongestLabel = 40;
  const std::string label = fold_case(trim(cell.substr(0, std::min(cell.find_first_of(":(*"), kLongestLabel))));
  return std::ranges::contains(kLabels, label) || label.starts_with("total all") || label.starts_with("total for ") ||
         label.starts_with("total of ");
}

}  // namespace

std::span<const std::string_view> choices(RepeatedHeader) {
  static constexpr auto kNames = std::to_array<std::string_view>({"drop", "keep"});
  return kNames;
}

void HeadOptions::declare(Options& options) {
  options.optional("header", header, "How many header rows there are; several are joined by _. Unset, 1.");
  options.optional("names", names, "Names that replace those of the first columns.");
  options.optional("skip", skip, "Lines above the header. Unset, titles are found.");
  options.optional("footer", footer, "Lines to leave out at the end, not counting blank ones.");
  options.optional("repeated_header", repeated_header,
                   "What becomes of a row that equals the header. Unset, it is dropped with a warning.");
}

size_t find_header(std::span<const SampleRow> sample, const HeadOptions& options) {
  const size_t first = first_filled(sample);
  const size_t rows = options.header_rows();
  if (options.skip || rows == 0 || first + rows >= sample.size()) return first;
  // Of a block of comments, only the last line can be the header.
  size_t earliest = first + 1;
  while (earliest + 1 < sample.size() && is_comment(sample[earliest - 1]) && is_comment(sample[earliest]) &&
         is_comment(sample[earliest + 1]))
    ++earliest;
  for (size_t row = sample.size() - rows; row >= earliest; --row) {
    if (follows_titles(sample, row, rows)) return row;
  }
  return first;
}

TableHead::TableHead(std::span<const SampleRow> sample, size_t header, const HeadOptions& options,
                     std::string_view file, Context& context, Placement placement)
    : options_(&options), context_(&context) {
  const auto table = sample.subspan(std::min(header, sample.size()));
  const auto body = table.subspan(std::min(options.header_rows(), table.size()));
  const std::vector<std::string> names = column_names(table, options, placement.labels_extend);
  columns = distinct_columns(names);
  columns.explain_missing = finder_of_names(body);
  if (options.header_rows() == 0) return;

  if (const SampleRow& title = sample[first_filled(sample)]; title.line < table[0].line) {
    const size_t lines = table[0].line - placement.first_line;
    context.lines_skipped += lines;
    context.warn(Warning::Code::titles,
                 diagnose("{}: took what stands above line {} for titles, from {} on; to confirm that, set {}", file,
                          table[0].line, quote(title.first_filled_cell()), Setting{"skip", std::to_string(lines)}));
  }
  const bool looks_like_data =
      !options.header && table[0].has_values() && HeaderEvidence::of(table[0], body).shows_data();
  if (looks_like_data) {
    context.warn(Warning::Code::header_like_data,
                 diagnose("{}, line {}: took the row that starts with {} for the header, though it looks like data; "
                          "if it is data, set {}, or else set {}",
                          file, table[0].line, quote(table[0].first_filled_cell()), Setting{"header", "0"},
                          Setting{"header", "1"}));
  }
  if (const auto [name, changed] = std::ranges::mismatch(names, columns, {}, {}, &Field::name);
      name != names.end() && options.names.empty()) {
    context.warn(
        Warning::Code::repeated_name,
        diagnose("{}, line {}: the name {} is repeated, so column {} is called {}; to name it yourself, set {}", file,
                 table[0].line, quote(*name), name - names.begin() + 1, quote(changed->name), Setting{"names"}));
  }
  // A lone value may equal its column's name by chance.
  watches_for_header_ = options.repeated_header ? options.repeated_header == RepeatedHeader::drop : !looks_like_data;
  drops_header_ = watches_for_header_ && (options.repeated_header || columns.size() > 1);
}

void TableHead::note_repeated_header(Origin origin) const {
  if (options_->repeated_header || context_->has_warned(Warning::Code::repeated_header)) return;
  context_->warn(Warning::Code::repeated_header,
                 diagnose("{}: the header returns among the rows, and is {} wherever it does; "
                          "set {}, or else set {}",
                          context_->run.origins.describe(origin), drops_header_ ? "dropped" : "kept as a value",
                          Setting{"repeated_header", R"("drop")"}, Setting{"repeated_header", R"("keep")"}));
}

void TableHead::note_last_row(std::string_view label, Origin origin) const {
  if (options_->footer || !labels_total(label)) return;
  context_->warn(
      Warning::Code::total_row,
      diagnose("{}: the last row is labelled {}, and is read as data; to leave it out, set {}, or else set {}",
               context_->run.origins.describe(origin), quote(label), Setting{"footer", "1"}, Setting{"footer", "0"}));
}

}  // namespace rowturn
