#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/unicode.hpp"
#include "core/data/schema.hpp"

namespace rowturn {

/// Rows of text in aligned columns.
struct Table {
  std::vector<bool> right_aligned;  ///< for each column
  std::vector<std::vector<std::string>> rows;

  /// For the rows of these columns, below their names and types.
  static Table headed_by(std::span<const Field> fields);

  std::string text() const;
};

/// As in 1,234,567.
std::string with_commas(size_t number);

}  // namespace rowturn
