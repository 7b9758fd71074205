#pragma once

#include "components/formats/odbc/catalog.hpp"

namespace rowturn {

/// Fetches the rows of an executed statement. Values come as exact text, so that the rules for text convert them and
/// one bad value costs one row; only doubles and binaries come as they are.
class RowReader {
 public:
  /// Columns that are not `wanted` are left out.
  RowReader(const Statement& statement, const SqlColumns& columns, const std::vector<bool>& wanted);

  /// The type in which a column is fetched.
  static Type carrier(const SqlColumn& column, const Product& product);
  /// If not, texts come as the database's bytes, which may not be UTF-8.
  static bool reads_wide(const Connection& connection) {
    return connection.is_wide() && !connection.product().packs_rows;
  }
  /// Up to `rows` rows; none at the end.
  Batch fetch(size_t rows);

 private:
  /// One column's array, and the values that have been collected from it.
  struct Slots {
    SQLUSMALLINT number;
    SQLSMALLINT c_type;
    size_t width;
    Kind kind;
    bool pads_years;
    Bytes array;
    RawVector<SQLLEN> sizes;

    Bytes bytes;
    RawVector<int32_t> offsets;
    Mask valid;

    /// The most bytes of a value that fit beside its terminator.
    size_t room() const { return width - (c_type == SQL_C_WCHAR ? 2 : c_type == SQL_C_CHAR ? 1 : 0); }
    void collect(std::optional<std::string_view> value);
    Column finish();
  };

  /// Fetches the next row or array. Returns false at the end.
  bool advance();
  size_t fetch_array(size_t rows);
  size_t fetch_singly(size_t rows);
  /// All of a value in the current row.
  std::optional<std::string_view> get(const Slots& slots);

  const Statement& statement_;
  size_t columns_;
  std::vector<Slots> slots_;
  size_t capacity_ = 0;  ///< of the arrays; 0 if there are none
  size_t next_rows_;
  SQLULEN fetched_ = 0;
  std::vector<SQLUSMALLINT> statuses_;
  bool ended_ = false;
  Bytes long_value_;
};

}  // namespace rowturn
