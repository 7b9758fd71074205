#include "components/formats/odbc/parameters.hpp"

#include <arrow/type.h>
#include <simdutf.h>

#include "components/shared/arrow/arrow_type.hpp"
#include "core/convert/format.hpp"
#include "core/data/foreign_type.hpp"

namespace rowturn {
namespace {

SQLSMALLINT parameter_type(const Type& type, bool wide) {
  if (type.kind == Kind::float64) return SQL_C_DOUBLE;
  if (type.kind == Kind::boolean) return SQL_C_BIT;
  if (type.is_binary()) return SQL_C_BINARY;
  return wide && !type.is_number() && !type.is_moment() ? SQL_C_WCHAR : SQL_C_CHAR;
}

}  // namespace

ParameterValues::ParameterValues(const Column& column, const Type& type, bool wide)
    : c_type_(parameter_type(type, wide)), column_(column), valid_(column) {
  if (c_type_ == SQL_C_BIT) {
    bools_ = bools_of(column);
  } else if (c_type_ != SQL_C_DOUBLE) {
    // Plain binaries are laid out as text is.
    column_ = c_type_ == SQL_C_BINARY ? from_arrow(arrow::binary()).foreign->cast(column, type) : to_text(column, type);
    valid_ = texts_.emplace(column_).valid;
  }
}

size_t ParameterValues::width(Row row) const {
  if (!texts_) return c_type_ == SQL_C_BIT ? 1 : sizeof(double);
  // Some drivers look for a terminator, whatever size they are told.
  return (1 + (valid_[row] ? (*texts_)[row].size() : 0)) * (c_type_ == SQL_C_WCHAR ? 2 : 1);
}

SQLLEN ParameterValues::write(Row row, char* to) const {
  if (!valid_[row]) return SQL_NULL_DATA;
  if (!texts_) {
    c_type_ == SQL_C_BIT ? store(to, bools_[row]) : store(to, values_of<double>(column_)[row]);
    return static_cast<SQLLEN>(width(row));
  }
  const std::string_view text = (*texts_)[row];
  if (c_type_ != SQL_C_WCHAR) return std::ranges::copy(text, to).out - to;
  const size_t units = simdutf::convert_utf8_to_utf16(text.data(), text.size(), reinterpret_cast<char16_t*>(to));
  if (units == 0 && !text.empty()) fail("{} is not UTF-8", quote(text));
  return static_cast<SQLLEN>(2 * units);
}

ParameterArray::ParameterArray(const ParameterValues& values, std::span<const Row> rows)
    : c_type_(values.c_type_), sizes_(rows.size()) {
  for (const Row row : rows) width_ = std::max(width_, values.width(row));
  places_.resize(rows.size() * width_, 0);
  for (size_t i = 0; i < rows.size(); ++i) sizes_[i] = values.write(rows[i], &places_[i * width_]);
}

void ParameterArray::bind(const Statement& statement, size_t number, size_t first, SQLSMALLINT sql_type) {
  constexpr size_t kLongestShort = 4000;
  const bool is_unsized = width_ > kLongestShort && statement.connection.binds_long_as_unsized();
  const bool is_long = width_ > kLongestShort && !is_unsized;
  if (c_type_ == SQL_C_DOUBLE) sql_type = SQL_DOUBLE;
  if (c_type_ == SQL_C_BIT) sql_type = SQL_BIT;
  if (c_type_ == SQL_C_BINARY) sql_type = is_long ? SQL_LONGVARBINARY : SQL_VARBINARY;
  if (c_type_ == SQL_C_WCHAR) sql_type = is_long ? SQL_WLONGVARCHAR : SQL_WVARCHAR;
  if (sql_type == 0) sql_type = is_long ? SQL_LONGVARCHAR : SQL_VARCHAR;
  statement.check(SQLBindParameter(statement, number, SQL_PARAM_INPUT, c_type_, sql_type, is_unsized ? 0 : width_, 0,
                                   &places_[first * width_], static_cast<SQLLEN>(width_), &sizes_[first]));
}

}  // namespace rowturn
