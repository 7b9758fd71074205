#pragma once

#include "components/formats/odbc/driver.hpp"

namespace rowturn {

/// One column's values as the bytes that a driver is given.
class ParameterValues {
 public:
  /// Doubles, bools and binaries travel as they are, and everything else as exact text.
  ParameterValues(const Column& column, const Type& type, bool wide);

  /// The most bytes that the row's value takes.
  size_t width(Row row) const;
  /// Of a value that travels as text; nothing for null.
  std::optional<std::string_view> text(Row row) const {
    return texts_ && valid_[row] ? std::optional((*texts_)[row]) : std::nullopt;
  }

 private:
  friend class ParameterArray;
  /// Returns the size.
  SQLLEN write(Row row, char* to) const;

  SQLSMALLINT c_type_;
  Column column_;
  Validity valid_;
  std::optional<Texts> texts_;
  Mask bools_;
};

/// Some rows of one column, each in a place of the same width.
class ParameterArray {
 public:
  ParameterArray(const ParameterValues& values, std::span<const Row> rows);

  /// Binds the places from `first` on to the mark `number`, which counts from 1. Without `sql_type`, text is VARCHAR,
  /// which the database converts.
  void bind(const Statement& statement, size_t number, size_t first, SQLSMALLINT sql_type = 0);

 private:
  SQLSMALLINT c_type_;
  size_t width_ = 1;
  Bytes places_;
  RawVector<SQLLEN> sizes_;
};

}  // namespace rowturn
