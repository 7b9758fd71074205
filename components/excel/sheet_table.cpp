#include "components/excel/sheet_table.hpp"

#include <ranges>

#include "core/text/unicode.hpp"

namespace rowturn {

void read_option(const Json& json, CellRange& range, Reading& reading) {
  std::string text;
  read_option(json, text, reading);
  const size_t colon = std::min(text.find(':'), text.size());
  const auto first = CellAddress::parse(text.substr(0, colon));
  const auto last = CellAddress::parse(text.substr(std::min(colon + 1, text.size())));
  if (first && last) {
    range.first = {std::max<size_t>(first->column, 1), std::max<size_t>(first->row, 1)};
    range.last = {last->column == 0 ? range.last.column : last->column, last->row == 0 ? range.last.row : last->row};
  }
  if (!first || !last || range.first.column > range.last.column || range.first.row > range.last.row) {
    refuse_value(json, R"(a range such as "B3:F20", "B3" or "B:F")");
  }
}

Json option_schema(Of<CellRange>) { return {{"type", "string"}}; }

SheetTable::SheetTable(std::unique_ptr<Workbook> book, const CellRange& range, const HeaderOptions& header,
                       std::string name, Origin origin, Context& context)
    : book_(std::move(book)),
      range_(range),
      footer_(header.footer),
      name_(std::move(name)),
      origin_(origin),
      context_(context) {
  const std::vector<SampleRow> rows = sample(range.first.row + header.skip.value_or(0), kSampleLines + header.rows);
  size_t top = rows.size();
  while (top-- > 0 && !header.follows_titles(rows, top)) {
  }
  if (top < rows.size())
    context.log->info(R"({}: took the {} rows above the header for titles; "skip" overrides this)", name_,
                      rows[top].line - 1);
  if (top >= rows.size()) top = first_filled(rows);
  if (top + std::max<size_t>(header.rows, 1) > rows.size())
    fail(R"(the sheet is empty where a header is due; see "sheet", "range" and "skip")");

  // Titles may stand to the left of the table.
  std::vector<SampleRow> table(rows.begin() + static_cast<ptrdiff_t>(top), rows.end());
  const auto empty_at_start = [](const SampleRow& row) { return row.cells.empty() || row.cells[0].empty(); };
  for (; std::ranges::all_of(table, empty_at_start); ++first_column_) {
    for (SampleRow& row : table) row.cells.erase(row.cells.begin(), row.cells.begin() + (row.cells.empty() ? 0 : 1));
  }
  const size_t width = std::ranges::max(table, {}, [](const SampleRow& row) { return row.cells.size(); }).cells.size();
  for (SampleRow& row : table) row.cells.resize(width);
  columns_ = header.columns(table);
  if (!book_->guess.empty()) {
    context.log->info("{}: {}", name_, book_->guess);
    columns_.explain_missing = [below = columns_.explain_missing, guess = book_->guess,
                                plain = Schema(columns_.fields())](std::string_view missing) {
      const std::string reason = below(missing);
      return fmt::format("{} ({})", reason.empty() ? suggest(missing, plain.names()) : reason, guess);
    };
  }
  first_line_ = header.rows == 0 ? table[0].line : table[header.rows - 1].line + 1;
}

bool SheetTable::read_more() {
  std::vector<SheetRows> more = ended_ ? std::vector<SheetRows>() : book_->next();
  ended_ = more.empty() || (!more.back().lines.empty() && more.back().lines.back().number >= range_.last.row);
  std::ranges::move(more, std::back_inserter(unread_));
  return !more.empty();
}

/// The first rows as a CSV file would have them: a gap is a blank row, a lone cell above the table has no separator,
/// and the other rows are equally wide.
std::vector<SampleRow> SheetTable::sample(size_t first_line, size_t filled_rows) {
  std::vector<SampleRow> rows;
  size_t left = SIZE_MAX;
  size_t right = 0;
  size_t filled = 0;
  for (size_t piece = 0; filled < filled_rows && (piece < unread_.size() || read_more()); ++piece) {
    const SheetRows& some = unread_[piece];
    for (const SheetRows::Line& line : some.lines) {
      if (line.number < first_line || line.number > range_.last.row || filled == filled_rows) continue;
      SampleRow row{line.number};
      for (size_t cell = line.first_cell; cell < line.end_cell; ++cell) {
        if (!within_range(some.cells[cell]) || trim(some.text(cell)).empty()) continue;
        left = std::min<size_t>(left, some.cells[cell].column);
        row.cells.resize(some.cells[cell].column);
        row.cells.emplace_back(trim(some.text(cell)));
      }
      if (row.cells.empty()) continue;
      right = std::max(right, row.cells.size());
      if (!rows.empty() && rows.back().line + 1 < row.line) rows.push_back({row.line - 1, {""}});
      rows.push_back(std::move(row));
      ++filled;
    }
  }
  for (size_t footer = filled < filled_rows ? footer_ : 0; footer > 0 && rows.size() > 1; rows.pop_back())
    footer -= rows.back().filled() > 0 ? 1 : 0;
  bool above_table = true;
  for (SampleRow& row : rows) {
    above_table = above_table && row.filled() <= 1;
    if (!above_table) row.cells.resize(right);
    if (row.filled() > 0) row.cells.erase(row.cells.begin(), row.cells.begin() + static_cast<ptrdiff_t>(left));
  }
  first_column_ = left;
  return rows;
}

SheetTable::Part SheetTable::tabulate(const SheetRows& rows, const std::vector<bool>& wants_comma) const {
  std::vector<TextBuilder> builders(columns_.size() + 1);
  RawVector<Origin> origins;
  Part part;
  for (const SheetRows::Line& line : rows.lines) {
    if (line.number < first_line_ || line.number > range_.last.row) continue;
    const bool uncalculated = line.uncalculated && within_range({*line.uncalculated});
    const auto holds_value = [&](size_t cell) {
      return within_range(rows.cells[cell]) && !without_outer_spaces(rows.text(cell)).empty();
    };
    if (!uncalculated && std::ranges::none_of(std::views::iota(line.first_cell, line.end_cell), holds_value)) {
      ++part.blank;
      continue;
    }
    std::string flaw;
    if (uncalculated) {
      flaw = fmt::format("the formula in {} has no stored value; open the workbook and save it again",
                         CellAddress{*line.uncalculated + size_t{1}, line.number}.text());
    }
    for (size_t cell = line.first_cell; cell < line.end_cell; ++cell) {
      if (const size_t column = rows.cells[cell].column - first_column_; column < columns_.size()) {
        builders[column].add_nulls_up_to(origins.size());
        const bool respell = rows.cells[cell].is_number != 0 && wants_comma[column];
        respell ? builders[column].add_with_comma(rows.text(cell)) : builders[column].add_padded(rows.text(cell));
      } else if (holds_value(cell)) {
        flaw = fmt::format(R"({} in {} lies outside the table; see "range" and "skip")", quote(rows.text(cell)),
                           CellAddress{rows.cells[cell].column + size_t{1}, line.number}.text());
      }
    }
    flaw.empty() ? builders.back().add_null() : builders.back().add(flaw);
    origins.push_back(origin_ + static_cast<Origin>(line.number));
  }
  part.batch.rows = origins.size();
  part.batch.origins = Origins(std::move(origins));
  for (TextBuilder& builder : builders) {
    builder.add_nulls_up_to(part.batch.rows);
    part.batch.columns.push_back(std::move(builder).finish());
  }
  return part;
}

void SheetTable::hold_back_footer(std::vector<Part>& parts) {
  for (Part& part : parts) {
    const Batch all = held_back_ ? Batch::concatenate(std::array{*held_back_, part.batch}) : part.batch;
    const size_t above = all.rows - std::min(all.rows, footer_);
    part.batch = all.slice(0, above);
    held_back_ = all.slice(above, all.rows - above);
  }
  if (parts.empty() && held_back_ && held_back_->rows > 0) {
    context_.log->info("{}: left out the footer", context_.run.origins.describe(held_back_->origins[0]));
  }
}

std::vector<SheetTable::Part> SheetTable::next(const std::vector<bool>& wants_comma) {
  if (unread_.empty()) read_more();
  const std::vector<SheetRows> rows = std::exchange(unread_, {});
  std::vector<Part> parts(rows.size());
  context_.run.parallel_for(rows.size(), [&](size_t i) { parts[i] = tabulate(rows[i], wants_comma); });
  if (footer_ > 0) hold_back_footer(parts);
  return parts;
}

}  // namespace rowturn
