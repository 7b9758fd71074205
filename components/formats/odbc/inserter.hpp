#pragma once

#include "components/formats/odbc/catalog.hpp"
#include "components/formats/odbc/parameters.hpp"

namespace rowturn {

/// Rows that are laid out for the driver.
struct Block {
  Rows rows;
  std::vector<ParameterArray> arrays;
};

/// The INSERT into some columns of one table.
class Inserter {
 public:
  /// With `row_by_row`, no statement holds more than one row.
  Inserter(const Connection& connection, const TableName& table, const SqlColumns& columns, bool row_by_row);

  /// Safe on any thread.
  std::vector<Block> lay_out(std::span<const ParameterValues> columns, std::span<const Row> rows) const;
  /// Returns less than `count` if the database has skipped rows. If it throws, some of the rows may have gone in.
  size_t insert(Block& block, size_t first, size_t count);

 private:
  /// Executes a statement that holds `rows` rows, and returns how many it says have gone in.
  size_t execute(const Statement& statement, size_t rows) const;

  Statement by_array_;
  std::vector<SQLUSMALLINT> statuses_;
  size_t most_rows_;               ///< in a block
  std::optional<Statement> long_;  ///< has marks for `long_rows_` rows
  size_t long_rows_;
};

}  // namespace rowturn
