#pragma once

#include "components/formats/odbc/catalog_queries.hpp"
#include "components/shared/sql/sql_words.hpp"

namespace rowturn {

/// Where one database and its driver differ from the standards. An unknown one gets the defaults.
struct Product {
  std::string_view name;  ///< how SQL_DBMS_NAME starts
  SqlTypes types;
  CatalogQueries catalog;
  /// Added to the connection string, unless it sets them.
  std::string_view settings;
  /// Run first, so that values are read and written in ISO forms, and never cut.
  std::vector<std::string_view> session;

  /// Makes a value's text in the database, where the driver's would be inexact.
  std::string_view exact_text = "{0}";
  /// `exact_text` gives a text that the driver would cut as the character 1 and a JSON string.
  bool escapes_texts = false;
  /// Rows are read as packed_rows.hpp says, and one that is too long for its place in the array is asked for again.
  bool packs_rows = false;
  /// The driver sends an array as so many statements, so one INSERT of many rows is faster.
  bool prefers_long_inserts = false;
  /// A column may hold any value, whatever its declared type.
  bool loosely_typed = false;
  bool empty_text_is_null = false;
  /// A plain TIMESTAMP is an instant, given in the session's zone.
  bool timestamps_are_zoned = false;
  /// DATETIME counts in 300ths of a second, and SMALLDATETIME in minutes.
  bool has_coarse_datetimes = false;
  /// FreeTDS writes the year 1 as 1-01-01.
  bool shortens_years = false;
  /// An error that follows some rows leaves the call a success with information.
  bool errors_come_as_warnings = false;
  /// The count of an INSERT leaves out the rows that a trigger, a rule or an index has skipped.
  bool counts_inserted_rows = false;
  /// A query waits for rows that another session has changed, and not committed.
  bool readers_wait_for_writers = false;

  /// Keeps other writers out of a table until the commit, where `delete_all` does not.
  std::string_view lock;
  /// TRUNCATE would commit in some databases, and in others wait for a source that reads the table.
  std::string_view delete_all = "DELETE FROM {}";

  /// CREATE TABLE commits, even if the driver says otherwise.
  bool creating_commits = false;
  std::string_view savepoint = "SAVEPOINT rowturn";
  std::string_view rollback = "ROLLBACK TO SAVEPOINT rowturn";
  std::string_view release = "RELEASE SAVEPOINT rowturn";
  /// Raises, while every connection can still roll back, what would otherwise fail the commit.
  std::string_view before_commit;
  /// The database's own numbers for faults of a row that its SQLSTATE does not show as such, as ranges.
  std::vector<std::pair<int, int>> row_faults;
  /// And for those that look like a row's, but that every row would meet.
  std::vector<int> table_faults;

  static const Product& called(std::string_view dbms_name);
};

}  // namespace rowturn
