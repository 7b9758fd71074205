#include "components/formats/odbc/catalog.hpp"

#include <arrow/type.h>
#include <re2/re2.h>

#include "components/formats/odbc/prepared_query.hpp"
#include "components/shared/arrow/arrow_type.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

// SQL Server's own codes.
constexpr SQLSMALLINT kTimeWithFraction = -154;
constexpr SQLSMALLINT kTimestampWithOffset = -155;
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
  SqlColumn column(std::string name, const Product& product) const;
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
  // PostgreSQL calls an array by its element's name, after an underscore.
  return {Kind::string, is_called("^[^_]*char") && size < kUnlimited ? static_cast<int>(size) : 0};
}

SqlColumn Declaration::column(std::string name, const Product& product) const {
  SqlColumn made{std::move(name), type(product.loosely_typed)};
  made.is_number = made.type.is_number() || is_called(kExactNumbers);
  made.is_single = code == SQL_REAL;
  if (product.loosely_typed) return made;

  // Where the database itself is asked what it would change, its driver's figures are not needed.
  if (product.catalog.lossy_columns.empty()) {
    constexpr int kLeastScale = -84;  // Oracle's, which says -127 for none
    const bool is_exact = code == SQL_DECIMAL || code == SQL_NUMERIC;
    if (is_exact && made.type.is_text() && size > 0 && digits >= kLeastScale) made.scale = digits;
    made.is_time_of_day = code == SQL_TYPE_TIME || code == kTimeWithFraction;
  }
  made.is_zoned = is_called("^timestamp(_l?)?tz|with (local )?time zone|^datetimeoffset") ||
                  (product.timestamps_are_zoned && type_name == "timestamp");
  made.second_digits = digits == 7 ? digits : std::clamp<int>(digits, 0, made.second_digits);
  if (product.has_coarse_datetimes && is_called("^(small)?datetime$"))
    made.ticks = digits == 0 ? SqlColumn::Ticks::minutes : SqlColumn::Ticks::three_hundredths;
  made.has_code_page = !product.catalog.code_pages.empty() && is_called("^(char|varchar|text)$");
  return made;
}

/// What a query about a table's columns says of one of them.
std::string answer_for(const SqlColumn& column, const std::vector<AnswerRow>& rows) {
  const auto found =
      std::ranges::find_if(rows, [&](const AnswerRow& row) { return row[0] == column.name && !row[1].empty(); });
  return found == rows.end() ? "" : (*found)[1];
}

/// Nothing for UTF-8.
std::optional<Encoding> encoding_of_code_page(const std::string& number) {
  if (number == "65001") return std::nullopt;
  Encoding encoding;
  OptionContext reading;
  read_option(Json("CP" + (number.empty() ? "1252" : number)), encoding, reading);  // SQL Server's default
  return encoding;
}

}  // namespace

SqlColumns describe_result(const Statement& statement) {
  const size_t count = statement.result_columns();
  SqlColumns columns;
  for (SQLUSMALLINT number = 1; std::cmp_less_equal(number, count); ++number) {
    Declaration declared{.type_name = fold_case(statement.text_of(number, SQL_DESC_TYPE_NAME))};
    std::string name = statement.describe(number, declared.code, declared.size, declared.digits);
    statement.check(SQLColAttribute(statement, number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &declared.is_unsigned));
    columns.push_back(declared.column(std::move(name), statement.connection.product()));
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

void add_limits_of_storage(SqlTable& table, const Connection& connection) {
  const CatalogQueries& catalog = connection.product().catalog;
  const std::vector<AnswerRow> conditions = ask_about(table.name, connection, catalog.lossy_columns);
  const std::vector<AnswerRow> code_pages = ask_about(table.name, connection, catalog.code_pages);
  for (SqlColumn& column : table.columns) {
    // Values of our own types are checked before they are sent.
    if (column.type.is_text()) column.changes_if = answer_for(column, conditions);
    if (column.has_code_page) column.code_page = encoding_of_code_page(answer_for(column, code_pages));
  }
}

std::optional<TableName> full_name_of(const TableName& table, const Connection& connection) {
  const std::vector<AnswerRow> rows = ask_about(table, connection, connection.product().catalog.full_name);
  return rows.empty() ? std::nullopt : std::optional(TableName{rows.front()});
}

std::optional<std::string> engine_without_rollback(const TableName& full_name, const Connection& connection) {
  const std::vector<AnswerRow> rows =
      ask_about(full_name, connection, connection.product().catalog.engine_without_rollback);
  return rows.empty() ? std::nullopt : std::optional(rows[0][0]);
}

std::vector<ForeignKey> foreign_keys_to(const TableName& full_name, const Connection& connection) {
  std::vector<ForeignKey> keys;
  for (const AnswerRow& row : ask_about(full_name, connection, connection.product().catalog.children)) {
    keys.push_back({TableName{{row[0], row[1]}}, row[2]});
  }
  return keys;
}

}  // namespace rowturn
