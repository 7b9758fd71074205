#pragma once

#include "components/formats/csv/csv_options.hpp"
#include "components/shared/text/scanner.hpp"
#include "components/shared/text/text_input.hpp"

namespace rowturn {

/// What the top of one CSV file says about the rest.
struct CsvHead {
  TableHead table;
  Dialect dialect;
  size_t columns = 0;
  size_t fields = 0;       ///< in the header: the columns, and nameless ones after them that were dropped
  size_t lines_above = 0;  ///< the first row
  std::vector<std::string> header_records;  ///< without their line ends, if the rows are watched for them

  /// Finds the delimiter, titles and header, and consumes them. `input` has consumed the lines in `skip`.
  static CsvHead read(TextInput& input, const std::string& name, const CsvOptions& options, Context& context);
};

}  // namespace rowturn
