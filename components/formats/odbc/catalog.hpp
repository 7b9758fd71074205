#pragma once

#include "components/formats/odbc/driver.hpp"
#include "components/shared/text/encoding.hpp"

namespace rowturn {

/// A column of a table or a query.
struct SqlColumn {
  std::string name;
  Type type;                 ///< ours that holds its values; undeclared for a number without a scale
  bool is_number = false;    ///< whether it has a scale or not
  bool is_single = false;    ///< a float of 32 bits
  std::optional<int> scale;  ///< of a number that no decimal of ours matches
  bool is_time_of_day = false;
  bool is_zoned = false;
  int second_digits = 6;  ///< of a time's fraction
  enum class Ticks : uint8_t { decimal, three_hundredths, minutes } ticks = Ticks::decimal;
  bool has_code_page = false;

  // Set by `add_limits_of_storage`.
  std::optional<Encoding> code_page;
  std::string changes_if;  ///< see `CatalogQueries::lossy_columns`

  /// See fine_moments.hpp.
  bool is_fine_moment() const { return type.kind == Kind::timestamp && second_digits == 7; }
};
using SqlColumns = std::vector<SqlColumn>;

/// The columns of a prepared statement.
SqlColumns describe_result(const Statement& statement);
/// As in a text file, a nameless column is `column_N`, and a repeated name gets `_2`.
Schema schema_of(const SqlColumns& columns);

/// A table that exists.
struct SqlTable {
  TableName name;  ///< as the database spells it
  SqlColumns columns;
};

/// The table of exactly this name, or else the one that the name would mean without quotes. `undo` is called after a
/// statement has failed.
std::optional<SqlTable> find_table(const Connection& connection, const TableName& name,
                                   const std::function<void()>& undo);

/// Asks for what a writer must know of the columns, and the driver does not say.
void add_limits_of_storage(SqlTable& table, const Connection& connection);

/// With its schema, as the database's catalog lists it; nothing if that cannot be asked.
std::optional<TableName> full_name_of(const TableName& table, const Connection& connection);

/// The name of the table's storage engine, if that cannot roll back.
std::optional<std::string> engine_without_rollback(const TableName& full_name, const Connection& connection);

struct ForeignKey {
  TableName child;  ///< the full name of the table that has the key
  std::string on_delete;

  bool changes_child() const { return on_delete == "CASCADE" || on_delete.starts_with("SET"); }
};
std::vector<ForeignKey> foreign_keys_to(const TableName& full_name, const Connection& connection);

}  // namespace rowturn
