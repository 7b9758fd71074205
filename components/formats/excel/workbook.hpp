#pragma once

#include <deque>

#include "components/formats/excel/archive.hpp"
#include "components/formats/excel/cell_text.hpp"
#include "core/operator/context.hpp"

namespace rowturn {

/// A cell's place, counting from 1. 0 stands for a part that was left out, as in the range B:D.
struct CellAddress {
  static constexpr size_t kMostColumns = 16'384;

  size_t column = 0;
  size_t row = 0;

  /// Reads `B7`, `$B$7`, `B` or `7`.
  static std::optional<CellAddress> parse(std::string_view text);
  std::string text() const;
};

/// Some rows of a sheet, with the cells that hold something.
struct SheetRows {
  struct Cell {
    uint32_t column : 31;  ///< counting from 0
    uint32_t is_number : 1;
    uint32_t end;  ///< of its text, which starts where the one before ends
  };
  struct Line {
    size_t number;  ///< counting from 1; 0 until it is known, where the sheet does not say
    size_t first_cell;
    size_t end_cell;
    std::optional<uint32_t> uncalculated;  ///< the column of a formula that has no stored value
  };

  std::vector<Line> lines;
  RawVector<Cell> cells;
  Bytes texts;

  std::string_view text(size_t cell) const {
    const size_t start = cell == 0 ? 0 : cells[cell - 1].end;
    return {texts.data() + start, cells[cell].end - start};
  }
};

/// One sheet of an .xlsx file, read as a stream. Only its shared strings are held.
class Workbook {
 public:
  /// `sheet` is a name or a position from 1; without one, the first visible sheet is read.
  Workbook(const std::string& path, const std::optional<std::string>& sheet, Context& context);

  /// The next rows, parsed in parallel; none at the end.
  std::vector<SheetRows> next();

  /// Reads the whole sheet once more, since it lists these after its rows.
  void for_each_merged_range(const std::function<void(CellAddress first, CellAddress last)>& take) const;

  Diagnostic guess;  ///< which sheet it took unasked, where there are several

 private:
  class RowParser;

  /// Returns its part.
  std::string find_sheet(const std::string& book, std::map<std::string, std::string>& parts,
                         const std::optional<std::string>& sheet);
  void read_styles(const std::string& part);
  void read_strings(const std::string& part);
  /// Parses the pieces in `ahead_` in parallel, while one thread unpacks the next ones.
  template <class Parser, class... Arguments>
  std::deque<Parser> parse_ahead(Archive::Items& items, const Arguments&... arguments);

  Context& context_;
  Archive archive_;
  std::string sheet_part_;
  bool from_1904_ = false;
  bool awaits_calculation_ = false;  ///< its writer could not work out formulas, and may have stored 0 for each
  std::vector<CellStyle> styles_;
  Bytes strings_;
  RawVector<size_t> string_ends_{1, 0};
  MemoryReservation reservation_;
  std::unique_ptr<Archive::Items> rows_;
  std::vector<Bytes> ahead_;
  size_t last_row_ = 0;
};

}  // namespace rowturn
