#pragma once

#include "components/sql/sql_words.hpp"

namespace rowturn {

/// Where one database and its driver differ from the standards. An unknown one gets the defaults.
struct Product {
  std::string_view name;  ///< how SQL_DBMS_NAME starts
  SqlTypes types;
  /// Added to the connection string, unless it sets them.
  std::string_view settings;
  /// Run first, so that values are read and written in ISO forms, and never cut.
  std::vector<std::string_view> session;

  /// Makes a value's text in the database, where the driver's would be inexact.
  std::string_view exact_text = "{0}";
  /// Rows are read as packed_rows.hpp says, and one that is too long for its place in the array is asked for again.
  bool packs_rows = false;
  /// The driver sends an array as so many statements, so one INSERT of many rows is faster.
  bool prefers_long_inserts = false;
  /// A column may hold any value, whatever its declared type.
  bool loosely_typed = false;
  bool empty_text_is_null = false;

  /// CREATE TABLE commits, even if the driver says otherwise.
  bool creating_commits = false;
  std::string_view savepoint = "SAVEPOINT rowturn";
  std::string_view rollback = "ROLLBACK TO SAVEPOINT rowturn";
  std::string_view release = "RELEASE SAVEPOINT rowturn";
  /// Raises, while every connection can still roll back, what would otherwise fail the commit.
  std::string_view before_commit;
  /// The database's own numbers for faults of a row that its SQLSTATE does not show as such, as ranges.
  std::vector<std::pair<int, int>> row_faults;

  static const Product& called(std::string_view dbms_name);
};

}  // namespace rowturn
