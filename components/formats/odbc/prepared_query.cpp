#include "components/formats/odbc/prepared_query.hpp"

#include <re2/re2.h>

#include "components/formats/odbc/row_reader.hpp"

namespace rowturn {

PreparedQuery::PreparedQuery(const Connection& on, std::string_view sql, const std::vector<Constant>& values)
    : Statement(on) {
  prepare(sql);
  SQLSMALLINT marks = 0;
  check(on.watched([&] { return SQLNumParams(*this, &marks); }));
  if (std::cmp_not_equal(marks, values.size()))
    refuse("bind: it has {} values for the query's {} marks", values.size(), marks);
  arrays_.reserve(values.size());
  for (const Constant& value : values) {
    const bool is_null = has_no_values(value.column);
    const ParameterValues one(is_null ? make_nulls({}, 1) : value.column, is_null ? Type() : value.type, on.is_wide());
    arrays_.emplace_back(one, row_range(0, 1));
    arrays_.back().bind(*this, arrays_.size(), 0, value.type.is_integer() ? SQL_BIGINT : 0);
  }
}

bool PreparedQuery::execute() const {
  check(wait_for(SQLExecute));
  while (result_columns() == 0) {
    if (!next_result()) return false;
  }
  return true;
}

std::vector<AnswerRow> ask(const Connection& connection, std::string_view sql, const std::vector<std::string>& values) {
  if (sql.empty()) return {};
  std::vector<Constant> constants;
  for (const std::string& value : values) constants.push_back({make_text(value), {Kind::string}});
  const PreparedQuery query(connection, sql, constants);
  if (!query.execute()) return {};

  const size_t width = query.result_columns();
  RowReader reader(query, SqlColumns(width, {.type = {Kind::string}}), std::vector<bool>(width, true));
  std::vector<AnswerRow> rows;
  for (Batch batch = reader.fetch(1); batch.rows > 0; batch = reader.fetch(1)) {
    AnswerRow& row = rows.emplace_back();
    for (const Column& column : batch.columns) row.emplace_back(Texts(column)[0]);
  }
  return rows;
}

std::vector<AnswerRow> ask_about(const TableName& table, const Connection& connection, std::string_view sql) {
  static const RE2 kMark(R"(\$(table|schema|name))");
  const std::string schema = table.parts.size() > 1 ? table.parts[table.parts.size() - 2] : "";
  std::vector<std::string> values;
  absl::string_view rest = sql;
  for (std::string mark; RE2::FindAndConsume(&rest, kMark, &mark);) {
    values.push_back(mark == "table" ? connection.name(table) : mark == "schema" ? schema : table.parts.back());
  }
  std::string marked(sql);
  RE2::GlobalReplace(&marked, kMark, "?");
  return ask(connection, marked, values);
}

}  // namespace rowturn
