#include "components/odbc/catalog.hpp"

#include <arrow/type.h>
#include <re2/re2.h>

#include "components/arrow/arrow_type.hpp"
#include "core/text/unicode.hpp"

namespace rowturn {
namespace {

constexpr SQLSMALLINT kTimestampWithOffset = -155;  // SQL Server's
constexpr const char* kExactNumbers = "^(numeric|decimal|number|money)";

/// What the driver says of a column.
struct Declaration {
  SQLSMALLINT code = 0;
  SQLULEN size = 0;
  SQLSMALLINT digits = 0;
  SQLLEN is_unsigned = 0;
  std::string type_name;

  bool is_called(const char* pattern) const { return RE2::PartialMatch(type_name, pattern); }
  Type type(bool loosely_typed) const;
};

Type Declaration::type(bool loosely_typed) const {
  if (code == SQL_DECIMAL || code == SQL_NUMERIC) {
    const bool fits = size > 0 && size <= kMaxPrecision && digits >= 0 && std::cmp_less_equal(digits, size);
    return fits && !loosely_typed ? Type::decimal(static_cast<int>(size), digits) : Type();
  }
  // Drivers pass a number without a scale off as a float or as text.
  if (is_called(kExactNumbers)) return {};
  switch (code) {
    case SQL_BIT: return {Kind::boolean};
    case SQL_TINYINT:
    case SQL_SMALLINT: return {loosely_typed ? Kind::int64 : Kind::int32};
    case SQL_INTEGER: return {loosely_typed || is_unsigned != 0 ? Kind::int64 : Kind::int32};
    case SQL_BIGINT: return is_unsigned != 0 ? Type::decimal(20, 0) : Type{Kind::int64};
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE: return {Kind::float64};
    case SQL_TYPE_DATE: return {Kind::date};
    case kTimestampWithOffset:
    case SQL_TYPE_TIMESTAMP: return {Kind::timestamp};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY: return from_arrow(arrow::binary());
    default: break;
  }
  // SQLite's driver says VARCHAR(255) where nothing is declared, as for any expression.
  if (loosely_typed) return type_name == "varchar" && size == 255 ? Type() : Type{Kind::string};
  constexpr SQLULEN kUnlimited = 1U << 24U;
  return {Kind::string, is_called("char") && size < kUnlimited ? static_cast<int>(size) : 0};
}

}  // namespace

SqlColumns describe_result(const Statement& statement) {
  const bool loose = statement.connection.product().loosely_typed;
  SQLSMALLINT count = 0;
  statement.check(SQLNumResultCols(statement, &count));
  SqlColumns columns;
  for (SQLUSMALLINT number = 1; number <= count; ++number) {
    Declaration declared{.type_name = fold_case(statement.text_of(number, SQL_DESC_TYPE_NAME))};
    const std::string name = statement.describe(number, declared.code, declared.size, declared.digits);
    statement.check(SQLColAttribute(statement, number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &declared.is_unsigned));
    SqlColumn column{name, declared.type(loose)};
    column.is_number = column.type.is_number() || declared.is_called(kExactNumbers);
    column.is_single = declared.code == SQL_REAL;
    if (!loose) column.second_digits = std::clamp<int>(declared.digits, 0, column.second_digits);
    columns.push_back(std::move(column));
  }
  return columns;
}

Schema schema_of(const SqlColumns& columns) {
  Schema schema;
  for (const SqlColumn& column : columns) {
    schema.add({schema.free_name(column.name.empty() ? fmt::format("column_{}", schema.size() + 1) : column.name),
                column.type});
  }
  return schema;
}

std::optional<SqlTable> find_table(const Connection& connection, const TableName& name,
                                   const std::function<void()>& undo) {
  std::vector<TableName> spellings{name};
  if (const auto folds = connection.number(SQL_IDENTIFIER_CASE); folds == SQL_IC_LOWER || folds == SQL_IC_UPPER) {
    TableName folded;
    for (const std::string& part : name.parts) append_in_case(part, folds == SQL_IC_UPPER, folded.parts.emplace_back());
    if (folded != name) spellings.push_back(std::move(folded));
  }
  for (const TableName& spelling : spellings) {
    // Unlike ODBC's catalog functions, a query follows the search path and synonyms.
    try {
      const Statement statement(connection);
      statement.prepare(fmt::format("SELECT * FROM {} WHERE 1 = 0", connection.name(spelling)));
      statement.check(statement.wait_for(SQLExecute));
      return SqlTable{spelling, describe_result(statement)};
    } catch (const OdbcError& error) {
      if (!error.is_missing_table()) throw;
    }
    undo();
  }
  return std::nullopt;
}

}  // namespace rowturn
