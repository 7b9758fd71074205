#pragma once

// The first rows of a table, and what their cells show about a row that may be its header.

#include <span>
#include <string>
#include <vector>

namespace rowturn {

/// Guesses look at this many lines.
constexpr size_t kSampleLines = 100;

struct SampleRow {
  size_t line = 0;                 ///< counting from 1
  std::vector<std::string> cells;  ///< without quotes and outer spaces

  size_t filled() const;
  std::string_view first_filled_cell() const;
  /// Whether a cell is a number or a date.
  bool has_values() const;
};

/// The first row that is not blank, or the size of `sample`.
size_t first_filled(std::span<const SampleRow> sample, size_t from = 0);

bool spells_number(std::string_view cell);
bool spells_year(std::string_view cell);

/// How a row compares with those below it, in the columns that hold numbers or dates.
struct HeaderEvidence {
  size_t labels = 0;  ///< cells that are unlike their column
  size_t values = 0;  ///< cells that are like it

  static HeaderEvidence of(const SampleRow& row, std::span<const SampleRow> below);
  bool shows_header() const { return labels > values; }
  bool shows_data() const { return values > labels; }
};

}  // namespace rowturn
