#include "components/formats/excel/sheet_table.hpp"

#include <ranges>

#include "core/base/unicode.hpp"

namespace rowturn {

void read_option(const Json& json, CellRange& range, OptionContext& reading) {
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

SheetTable::SheetTable(std::unique_ptr<Workbook> book, const CellRange& range, const HeadOptions& options,
                       Origin origin, Context& context)
    : book_(std::move(book)),
      range_(range),
      options_(options),
      footer_(options.footer.value_or(0)),
      origin_(origin),
      context_(context) {}

SheetTable::Layout SheetTable::find_layout(const std::string& name) {
  const size_t header_rows = options_.header_rows();
  size_t first_column = 0;
  std::vector<SampleRow> rows =
      sample(range_.first.row + options_.skip.value_or(0), kSampleLines + header_rows, first_column);
  const size_t top = find_header(rows, options_);
  if (top + std::max<size_t>(header_rows, 1) > rows.size())
    fail("the sheet is empty where a header is due; see {}, {} and {}", Setting{"sheet"}, Setting{"range"},
         Setting{"skip"});
  context_.lines_skipped += options_.skip.value_or(0);

  // Titles may stand to the left of the table.
  const std::span<SampleRow> table = std::span(rows).subspan(top);
  const auto empty_at_start = [](const SampleRow& row) { return row.cells.empty() || row.cells[0].empty(); };
  for (; std::ranges::all_of(table, empty_at_start); ++first_column) {
    for (SampleRow& row : table) row.cells.erase(row.cells.begin(), row.cells.begin() + (row.cells.empty() ? 0 : 1));
  }
  const size_t width = std::ranges::max(table, {}, [](const SampleRow& row) { return row.cells.size(); }).cells.size();
  for (SampleRow& row : table) row.cells.resize(width);

  const std::span<SampleRow> header = table.first(header_rows);
  std::vector<std::vector<std::string>> labels;
  for (const SampleRow& row : header) std::erase(labels.emplace_back(row.cells), "");
  const bool merges = header_rows > 1 && fill_merged_labels(header, first_column);
  TableHead head(rows, top, options_, name, context_, {.first_line = range_.first.row, .labels_extend = !merges});
  if (!head.watches_for_header()) labels.clear();
  if (!book_->guess.text.empty()) {
    context_.note_guess(diagnose("{}: {}", name, book_->guess));
    head.columns.explain_missing = [below = head.columns.explain_missing, guess = book_->guess,
                                    plain = Schema(head.columns.fields())](std::string_view missing) {
      const Diagnostic reason = below(missing);
      return diagnose("{} ({})", reason.text.empty() ? suggest(missing, plain.names()) : reason, guess);
    };
  }
  const size_t columns = head.columns.size();
  return {std::move(head), columns, first_column, header.empty() ? table[0].line : header.back().line + 1,
          std::move(labels)};
}

bool SheetTable::fill_merged_labels(std::span<SampleRow> header, size_t first_column) const {
  bool any = false;
  book_->for_each_merged_range([&](CellAddress first, CellAddress last) {
    const auto row = std::ranges::find(header, first.row, &SampleRow::line);
    if (row == header.end()) return;
    any = true;
    const size_t start = first.column - 1 - first_column;
    if (first.row == header.back().line || start >= row->cells.size()) return;
    for (size_t column = start + 1; column + first_column < last.column && column < row->cells.size(); ++column)
      row->cells[column] = row->cells[start];
  });
  return any;
}

bool SheetTable::read_more() {
  std::vector<SheetRows> more = ended_ ? std::vector<SheetRows>() : book_->next();
  ended_ = more.empty() || (!more.back().lines.empty() && more.back().lines.back().number >= range_.last.row);
  std::ranges::move(more, std::back_inserter(unread_));
  return !more.empty();
}

/// The first rows as a CSV file would have them: a gap is a blank row, a lone cell above the table has no separator,
/// and the other rows are equally wide.
std::vector<SampleRow> SheetTable::sample(size_t first_line, size_t filled_rows, size_t& left) {
  std::vector<SampleRow> rows;
  left = SIZE_MAX;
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

  return rows;
}

SheetTable::Part SheetTable::tabulate(const SheetRows& rows, const Layout& layout,
                                      const std::vector<bool>& wants_comma) const {
  std::vector<TextBuilder> builders(layout.columns + 2);
  RawVector<Origin> origins;
  Part part;
  Mask repeated_headers;
  std::string_view last_label;
  for (const SheetRows::Line& line : rows.lines) {
    if (line.number < layout.first_line || line.number > range_.last.row) continue;
    const bool uncalculated = line.uncalculated && within_range({*line.uncalculated});
    const auto holds_value = [&](size_t cell) {
      return within_range(rows.cells[cell]) && !without_outer_spaces(rows.text(cell)).empty();
    };
    auto values = std::views::iota(line.first_cell, line.end_cell) | std::views::filter(holds_value) |
                  std::views::transform([&](size_t cell) { return trim(rows.text(cell)); });
    const bool repeats_header = !values.empty() && std::ranges::any_of(layout.header_rows, [&](const auto& labels) {
      return std::ranges::equal(values, labels);
    });
    if (!uncalculated && values.empty()) {
      ++part.dropped;
      continue;
    }
    if (!repeats_header) last_label = values.empty() ? "" : values.front();
    repeated_headers.push_back(repeats_header ? 1 : 0);
    if (uncalculated) {
      builders[layout.columns].add_nulls_up_to(origins.size());
      builders[layout.columns].add(CellAddress{*line.uncalculated + size_t{1}, line.number}.text());
    }
    std::string stray;
    for (size_t cell = line.first_cell; cell < line.end_cell; ++cell) {
      if (const size_t column = rows.cells[cell].column - layout.first_column; column < layout.columns) {
        builders[column].add_nulls_up_to(origins.size());
        const bool respell = rows.cells[cell].is_number != 0 && wants_comma[column];
        respell ? builders[column].add_with_comma(rows.text(cell)) : builders[column].add_padded(rows.text(cell));
      } else if (holds_value(cell)) {
        stray = fmt::format("{} in {}", quote(rows.text(cell)),
                            CellAddress{rows.cells[cell].column + size_t{1}, line.number}.text());
      }
    }
    stray.empty() ? builders.back().add_null() : builders.back().add(stray);
    origins.push_back(origin_ + static_cast<Origin>(line.number));
  }
  part.last_label = last_label;
  part.batch.rows = origins.size();
  part.batch.origins = Origins(std::move(origins));
  // One far-off cell makes thousands of empty columns.
  const Column nulls = make_nulls({}, part.batch.rows);
  for (TextBuilder& builder : builders) {
    if (builder.bytes() == 0) {
      part.batch.columns.push_back(nulls);
      continue;
    }
    builder.add_nulls_up_to(part.batch.rows);
    part.batch.columns.push_back(std::move(builder).finish());
  }
  part.batch.columns.push_back(make_bools(repeated_headers));
  return part;
}

void SheetTable::settle_repeated_headers(Part& part, const TableHead& head) {
  Mask marks = bools_of(part.batch.columns.back());
  part.batch.columns.pop_back();
  const Rows repeats = rows_where(marks);
  if (repeats.empty()) return;
  head.note_repeated_header(part.batch.origins[repeats[0]]);
  if (!head.drops_header()) return;
  std::ranges::transform(marks, marks.begin(), std::logical_not());
  part.batch = part.batch.where(marks);
  part.dropped += repeats.size();
}

void SheetTable::hold_back_footer(std::vector<Part>& parts) {
  for (const Part& part : parts) held_rows_ += part.batch.rows;
  const bool is_end = parts.empty();
  held_back_.append_range(std::exchange(parts, {}));
  while (held_rows_ > footer_) {
    Part& first = held_back_.front();
    const size_t rows = std::min(first.batch.rows, held_rows_ - footer_);
    parts.push_back({first.batch.slice(0, rows), std::exchange(first.dropped, 0)});
    first.batch = first.batch.slice(rows, first.batch.rows - rows);
    held_rows_ -= rows;
    if (first.batch.rows == 0) held_back_.pop_front();
  }
  // Blank rows are counted at once, also those among the footer.
  for (Part& held : held_back_) {
    if (!is_end) parts.push_back({held.batch.slice(0, 0), std::exchange(held.dropped, 0)});
  }
  std::erase_if(held_back_, [](const Part& held) { return held.batch.rows == 0; });
  if (is_end && held_rows_ > 0) {
    context_.lines_skipped += held_rows_;
    context_.log->info("{}: left out the footer", context_.run.origins.describe(held_back_.front().batch.origins[0]));
  }
}

std::vector<SheetTable::Part> SheetTable::next(const Layout& layout, const std::vector<bool>& wants_comma) {
  if (unread_.empty()) read_more();
  const std::vector<SheetRows> rows = std::exchange(unread_, {});
  std::vector<Part> parts(rows.size());
  context_.run.parallel_for(rows.size(), [&](size_t i) { parts[i] = tabulate(rows[i], layout, wants_comma); });
  if (footer_ > 0) hold_back_footer(parts);
  for (Part& part : parts) {
    settle_repeated_headers(part, layout.head);
    if (part.batch.rows > 0) last_row_ = {part.last_label, part.batch.origins[part.batch.rows - 1]};
  }
  if (parts.empty() && last_row_) layout.head.note_last_row(last_row_->first, last_row_->second);
  return parts;
}

}  // namespace rowturn
