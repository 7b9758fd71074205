#pragma once

#include "components/shared/text/scanner.hpp"
#include "components/shared/text/table_head.hpp"

namespace rowturn {

/// The first records of a CSV file, under one dialect.
struct CsvSample {
  Dialect dialect;
  std::vector<SampleRow> rows;
  std::vector<std::string_view> raw;  ///< each with its line end
  std::vector<bool> broken;           ///< whose quote is not closed
  size_t header = 0;                  ///< the row at which that starts

  /// Reads `text`, which starts at `line`. If the dialect has no delimiter, it takes the one that fits best.
  /// With `complete`, the file ends there.
  static CsvSample read(std::string_view text, const Dialect& dialect, const HeadOptions& options, bool complete,
                        size_t line);

  /// Whether the header could also be divided at another delimiter.
  bool has_rival_delimiter() const;
  /// Whether a space follows each separator of a row.
  bool is_spaced(size_t row) const;
  /// Whether that holds for the header, and for most of the rows below it.
  bool is_spaced_throughout() const;
};

/// Writes a field's content without its escapes and, if it `is_quoted`, with single quotes for doubled ones. Returns
/// the end.
char* unescape_field(std::string_view content, bool is_quoted, const Dialect& dialect, char* out);

}  // namespace rowturn
