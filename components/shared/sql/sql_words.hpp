#pragma once

#include "core/data/schema.hpp"
#include "core/options/options.hpp"

// How names and types are written in SQL, for the statements that are run and for those that are printed.

namespace rowturn {

/// `text` between two marks, with the closing one doubled inside.
std::string enclose(std::string_view text, char open, char close);

/// `table`, `schema.table` or `catalog.schema.table`. A part that holds a dot stands in double quotes.
struct TableName {
  std::vector<std::string> parts;

  std::string sql(char open, char close) const;
  /// As messages show it.
  std::string shown() const { return sql('"', '"'); }
  bool operator==(const TableName&) const = default;
};
void read_option(const Json& json, TableName& table, OptionContext& reading);
Json option_schema(Of<TableName>);

/// What one database calls our types. The defaults are the standard's.
struct SqlTypes {
  std::string_view text = "CLOB";
  std::string_view sized_text = "VARCHAR({})";
  std::string_view boolean = "BOOLEAN";
  std::string_view int32 = "INTEGER";
  std::string_view int64 = "BIGINT";
  std::string_view float64 = "DOUBLE PRECISION";
  std::string_view decimal = "DECIMAL({},{})";
  std::string_view timestamp = "TIMESTAMP(6)";
  std::string_view binary = "BLOB";
  int longest_sized_text = 2000;
  int exact_digits = kMaxPrecision;  ///< a longer decimal is stored as text

  std::string name(const Type& type) const;
  /// `table` is SQL already.
  std::string create_table(std::string_view table, const Schema& columns, char open, char close) const;
};

constexpr SqlTypes kPostgresTypes{.text = "TEXT", .binary = "BYTEA", .longest_sized_text = 10'485'760};
constexpr SqlTypes kSqliteTypes{
    .text = "TEXT", .sized_text = "TEXT", .float64 = "REAL", .timestamp = "TIMESTAMP", .exact_digits = 15};
constexpr SqlTypes kDuckDbTypes{.text = "VARCHAR", .float64 = "DOUBLE", .timestamp = "TIMESTAMP"};
constexpr SqlTypes kMySqlTypes{
    .text = "LONGTEXT", .timestamp = "DATETIME(6)", .binary = "LONGBLOB", .longest_sized_text = 255};
constexpr SqlTypes kSqlServerTypes{.text = "NVARCHAR(MAX)",
                                   .sized_text = "NVARCHAR({})",
                                   .boolean = "BIT",
                                   .float64 = "FLOAT",
                                   .timestamp = "DATETIME2(6)",
                                   .binary = "VARBINARY(MAX)"};
// A CLOB can be neither compared nor grouped.
constexpr SqlTypes kOracleTypes{.text = "VARCHAR2(4000)",
                                .sized_text = "VARCHAR2({} CHAR)",
                                .boolean = "NUMBER(1)",
                                .int32 = "NUMBER(10)",
                                .int64 = "NUMBER(19)",
                                .float64 = "BINARY_DOUBLE",
                                .decimal = "NUMBER({},{})"};
constexpr SqlTypes kSnowflakeTypes{.text = "VARCHAR", .timestamp = "TIMESTAMP_NTZ(6)", .binary = "BINARY"};

}  // namespace rowturn
