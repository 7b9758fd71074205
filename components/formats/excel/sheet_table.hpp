#pragma once

#include "components/formats/excel/workbook.hpp"
#include "components/shared/text/table_head.hpp"

namespace rowturn {

/// A `range` option, such as `B3:F20`, `B3` (from there on), `B:F` or `3:20`.
struct CellRange {
  CellAddress first{1, 1};
  CellAddress last{CellAddress::kMostColumns, SIZE_MAX};
};

void read_option(const Json& json, CellRange& range, OptionContext& reading);
Json option_schema(Of<CellRange>);

/// The table in a sheet: finds its titles and header, and gives the rows between that and the footer.
class SheetTable {
 public:
  struct Part {
    Batch batch;  ///< undeclared cells; then for each row the address of an uncalculated formula, and a stray value
    size_t dropped = 0;

    std::string last_label;  ///< the first filled cell of the last row
  };

  /// Where the table is.
  struct Layout {
    TableHead head;
    size_t columns;
    size_t first_column;
    size_t first_line;
    std::vector<std::vector<std::string>> header_rows;  ///< the filled cells of each, if the rows are watched for them
  };

  SheetTable(std::unique_ptr<Workbook> book, const CellRange& range, const HeadOptions& options, Origin origin,
             Context& context);

  /// Reads the first rows, which `next` gives all the same.
  Layout find_layout(const std::string& name);
  /// None at the end. The numbers in a column that `wants_comma` get one for their point.
  std::vector<Part> next(const Layout& layout, const std::vector<bool>& wants_comma);

 private:
  bool read_more();
  bool within_range(const SheetRows::Cell& cell) const {
    return size_t{cell.column} + 1 >= range_.first.column && size_t{cell.column} < range_.last.column;
  }
  std::vector<SampleRow> sample(size_t first_line, size_t filled_rows, size_t& left);
  /// Gives each cell of a merged label its text. False if the header has no merged cells.
  bool fill_merged_labels(std::span<SampleRow> header, size_t first_column) const;
  Part tabulate(const SheetRows& rows, const Layout& layout, const std::vector<bool>& wants_comma) const;
  /// Takes off the last column of `tabulate`, which marks them. A footer's lines are counted before that.
  static void settle_repeated_headers(Part& part, const TableHead& head);
  void hold_back_footer(std::vector<Part>& rows);

  std::unique_ptr<Workbook> book_;
  CellRange range_;
  const HeadOptions& options_;
  size_t footer_;
  Origin origin_;
  Context& context_;
  std::vector<SheetRows> unread_;
  bool ended_ = false;
  std::optional<std::pair<std::string, Origin>> last_row_;  ///< its label
  std::deque<Part> held_back_;                              ///< the last rows so far, which may be the footer
  size_t held_rows_ = 0;
};

}  // namespace rowturn
