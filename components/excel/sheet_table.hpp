#pragma once

#include "components/excel/workbook.hpp"
#include "components/text/header.hpp"

namespace rowturn {

/// A `range` option, such as `B3:F20`, `B3` (from there on), `B:F` or `3:20`.
struct CellRange {
  CellAddress first{1, 1};
  CellAddress last{CellAddress::kMostColumns, SIZE_MAX};
};

void read_option(const Json& json, CellRange& range, Reading& reading);
Json option_schema(Of<CellRange>);

/// The table in a sheet: finds its titles and header, and gives the rows between that and the footer.
class SheetTable {
 public:
  struct Part {
    Batch batch;  ///< undeclared cells, and then a column with the reason why a row is malformed, or null
    size_t blank = 0;
  };

  SheetTable(std::unique_ptr<Workbook> book, const CellRange& range, const HeaderOptions& header, std::string name,
             Origin origin, Context& context);

  const Schema& columns() const { return columns_; }
  /// None at the end. The numbers in a column that `wants_comma` get one for their point.
  std::vector<Part> next(const std::vector<bool>& wants_comma);

 private:
  bool read_more();
  bool within_range(const SheetRows::Cell& cell) const {
    return size_t{cell.column} + 1 >= range_.first.column && size_t{cell.column} < range_.last.column;
  }
  std::vector<SampleRow> sample(size_t first_line, size_t filled_rows);
  Part tabulate(const SheetRows& rows, const std::vector<bool>& wants_comma) const;
  void hold_back_footer(std::vector<Part>& rows);

  std::unique_ptr<Workbook> book_;
  CellRange range_;
  size_t footer_;
  std::string name_;
  Origin origin_;
  Context& context_;
  std::vector<SheetRows> unread_;
  bool ended_ = false;
  Schema columns_;
  size_t first_column_ = 0;
  size_t first_line_ = 0;
  std::optional<Batch> held_back_;
};

}  // namespace rowturn
