#pragma once

// Where a table starts and ends, and what its columns are called: the rules that CSV files and spreadsheets share.

#include <span>
#include <string>
#include <vector>

#include "components/shared/text/sample.hpp"
#include "core/data/schema.hpp"
#include "core/operator/context.hpp"

namespace rowturn {

enum class RepeatedHeader : uint8_t { drop, keep };
std::span<const std::string_view> choices(RepeatedHeader);

/// An option that is unset leaves the matter to a guess, and allows a warning.
struct HeadOptions {
  std::optional<size_t> header;
  std::vector<std::string> names;
  std::optional<size_t> skip;
  std::optional<size_t> footer;
  std::optional<RepeatedHeader> repeated_header;

  void declare(Options& options);
  size_t header_rows() const { return header.value_or(1); }
};

/// The row of `sample` at which the header starts: the first that is not blank, unless titles stand above it.
size_t find_header(std::span<const SampleRow> sample, const HeadOptions& options);

/// The head of one table, and what its rows are to be watched for.
class TableHead {
 public:
  struct Placement {
    size_t first_line = 1;      ///< from which `skip` counts
    bool labels_extend = true;  ///< an upper label also stands for the empty cells to its right
  };

  /// Names the columns after the rows from `header` on, counts the titles above them, and warns of what is doubtful.
  TableHead(std::span<const SampleRow> sample, size_t header, const HeadOptions& options, std::string_view file,
            Context& context, Placement placement);

  Schema columns;  ///< without nameless last ones that are empty

  /// Whether to look for rows that equal a row of the header, and whether to drop them.
  bool watches_for_header() const { return watches_for_header_; }
  bool drops_header() const { return drops_header_; }

  // To be called in the order of the rows.
  void note_repeated_header(Origin origin) const;
  /// `label` is the first filled cell of the table's last row.
  void note_last_row(std::string_view label, Origin origin) const;

 private:
  const HeadOptions* options_;
  Context* context_;
  bool watches_for_header_ = false;
  bool drops_header_ = false;
};

}  // namespace rowturn
