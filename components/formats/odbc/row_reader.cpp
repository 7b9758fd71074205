#include "components/formats/odbc/row_reader.hpp"

#include <simdutf.h>

#include <charconv>

namespace rowturn {
namespace {

constexpr size_t kArrayBytes = size_t{4} << 20U;
constexpr size_t kMostFetched = 8192;
/// The first fetch is small, since nothing is known yet of how long the values are.
constexpr size_t kFirstFetched = 16;
constexpr size_t kNumberWidth = 48;
constexpr size_t kOpenWidth = 256;
constexpr int kLongestBoundText = 2000;
constexpr size_t kLongestColumn = size_t{1} << 30U;

bool has_open_length(const Type& type) {
  return type.kind == Kind::other || (type.kind == Kind::string && (type.size == 0 || type.size > kLongestBoundText));
}

SQLSMALLINT c_type_for(const SqlColumn& column, const Connection& connection) {
  if (column.type.is_binary()) return SQL_C_BINARY;
  if (RowReader::carrier(column, connection.product()).kind == Kind::float64) return SQL_C_DOUBLE;
  // Drivers spell the single 0.1 as 0.100000001, or cut it to six digits.
  if (column.is_single && !connection.product().loosely_typed) return SQL_C_FLOAT;
  return column.type.is_text() && RowReader::reads_wide(connection) ? SQL_C_WCHAR : SQL_C_CHAR;
}

size_t width_for(const Type& type, SQLSMALLINT c_type) {
  if (c_type == SQL_C_DOUBLE) return sizeof(double);
  if (c_type == SQL_C_FLOAT) return sizeof(float);
  if (has_open_length(type) || type.kind == Kind::undeclared) return kOpenWidth;
  return type.is_text() ? 4 * (type.size + 1) : kNumberWidth;  // a character takes up to 4 bytes in either encoding
}

}  // namespace

Type RowReader::carrier(const SqlColumn& column, const Product& product) {
  // Widened, the single 0.1 would become 0.10000000149.
  const bool is_double =
      column.type.kind == Kind::float64 && !column.is_single && !product.loosely_typed && !product.packs_rows;
  return is_double || column.type.is_binary() ? column.type : Type();
}

RowReader::RowReader(const Statement& statement, const SqlColumns& columns, const std::vector<bool>& wanted)
    : statement_(statement), columns_(columns.size()), next_rows_(kFirstFetched) {
  const Product& product = statement.connection.product();
  bool singly = product.loosely_typed;
  size_t row_bytes = 1;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!wanted[i]) continue;
    const Type& type = columns[i].type;
    const SQLSMALLINT c_type = c_type_for(columns[i], statement.connection);
    slots_.push_back({static_cast<SQLUSMALLINT>(i + 1), c_type, width_for(type, c_type), type.kind,
                      product.shortens_years && type.is_moment()});
    row_bytes += slots_.back().width + sizeof(SQLLEN);
    // Few drivers can go back to a value that was too long for the array.
    singly = singly || has_open_length(type);
  }
  if (singly) return;
  capacity_ = std::clamp(kArrayBytes / row_bytes, size_t{1}, kMostFetched);
  statement.set(SQL_ATTR_ROWS_FETCHED_PTR, &fetched_);
  for (Slots& slots : slots_) {
    slots.array.resize(capacity_ * slots.width);
    slots.sizes.resize(capacity_);
    statement.check(SQLBindCol(statement, slots.number, slots.c_type, slots.array.data(),
                               static_cast<SQLLEN>(slots.width), slots.sizes.data()));
  }
}

Batch RowReader::fetch(size_t rows) {
  if (ended_) return {};
  for (Slots& slots : slots_) slots.offsets.push_back(0);
  Batch batch{{}, capacity_ > 0 ? fetch_array(std::min({rows, next_rows_, capacity_})) : fetch_singly(rows)};
  batch.columns.assign(columns_, make_pruned(batch.rows));
  size_t bytes = 1;
  for (Slots& slots : slots_) {
    bytes += slots.bytes.size();
    batch.columns[slots.number - 1] = slots.finish();
  }
  next_rows_ = std::clamp(batch.rows * kArrayBytes / bytes, size_t{1}, std::min(4 * next_rows_, kMostFetched));
  return batch;
}

bool RowReader::advance() {
  if (statement_.check(statement_.wait_for(SQLFetch))) return true;
  ended_ = true;
  // A batch or a procedure may still fail after its rows.
  while (statement_.next_result()) {
    if (statement_.result_columns() > 0) statement_.connection.run.log->warn("only a query's first result is read");
  }
  return false;
}

size_t RowReader::fetch_array(size_t rows) {
  statement_.set(SQL_ATTR_ROW_ARRAY_SIZE, rows);
  statuses_.assign(rows, SQL_ROW_SUCCESS);
  statement_.set(SQL_ATTR_ROW_STATUS_PTR, statuses_.data());
  if (!advance()) return 0;
  // An error in one row of an array is only a warning for the call.
  if (std::ranges::count(statuses_, SQL_ROW_ERROR) > 0) throw statement_.error();
  for (Slots& slots : slots_) {
    const size_t room = slots.room();
    for (size_t row = 0; row < fetched_; ++row) {
      const SQLLEN size = slots.sizes[row];
      if (size == SQL_NULL_DATA) {
        slots.collect(std::nullopt);
      } else if (static_cast<size_t>(size) <= room) {
        slots.collect(std::string_view(&slots.array[row * slots.width], size));
      } else if (statement_.connection.product().packs_rows) {
        statement_.check(SQLSetPos(statement_, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE));
        slots.collect(get(slots));
      } else {
        fail("a value in column {} is longer than the driver said; cast it to a long text in a query", slots.number);
      }
    }
  }
  return fetched_;
}

size_t RowReader::fetch_singly(size_t rows) {
  size_t count = 0;
  for (size_t bytes = 0; count < rows && bytes < kArrayBytes; ++count) {
    if (!advance()) break;
    bytes = 0;
    for (Slots& slots : slots_) {
      slots.collect(get(slots));
      bytes += slots.bytes.size();
    }
  }
  return count;
}

std::optional<std::string_view> RowReader::get(const Slots& slots) {
  const size_t terminator = slots.width - slots.room();
  size_t done = 0;
  for (size_t room = 4 * kOpenWidth;;) {
    long_value_.resize(done + room + terminator);
    SQLLEN left = 0;
    if (!statement_.check(SQLGetData(statement_, slots.number, slots.c_type, long_value_.data() + done,
                                     static_cast<SQLLEN>(room + terminator), &left))) {
      left = 0;
    }
    if (left == SQL_NULL_DATA) return std::nullopt;
    if (static_cast<size_t>(left) <= room) return std::string_view(long_value_.data(), done + left);
    done += room;
    room = left == SQL_NO_TOTAL ? done : left - room;
  }
}

void RowReader::Slots::collect(std::optional<std::string_view> value) {
  valid.push_back(value ? 1 : 0);
  const size_t start = bytes.size();
  if (c_type == SQL_C_DOUBLE) {
    bytes.resize(start + sizeof(double));
    store(&bytes[start], value ? load<double>(value->data()) : 0.0);
  } else if (value && c_type == SQL_C_FLOAT) {
    bytes.resize(start + kNumberWidth);
    bytes.resize(std::to_chars(&bytes[start], bytes.end(), load<float>(value->data())).ptr - bytes.data());
  } else if (value && pads_years) {
    constexpr std::string_view kYearOfZeros = "0000";
    bytes.append(kYearOfZeros.substr(std::min(value->find('-'), kYearOfZeros.size())));
    bytes.append(*value);
  } else if (value && c_type == SQL_C_WCHAR) {
    const size_t units = value->size() / 2;
    bytes.resize(start + 3 * units);
    const size_t size =
        simdutf::convert_utf16_to_utf8(reinterpret_cast<const char16_t*>(value->data()), units, bytes.data() + start);
    if (size == 0 && units > 0) fail("a value in column {} is not Unicode text", number);
    bytes.resize(start + size);
  } else if (value) {
    bytes.resize(start + value->size());
    copy_padded(bytes.data() + start, value->data(), value->size());
    if (kind == Kind::boolean && value->size() == 1 && bytes[start] <= 1)
      bytes[start] += '0';  // MariaDB's BIT comes as a byte
  }
  if (bytes.size() > kLongestColumn) fail("the values in column {} are too long: over 1GB in one fetch", number);
  offsets.push_back(static_cast<int32_t>(bytes.size()));
}

Column RowReader::Slots::finish() {
  const Mask present = std::move(valid);
  Column values = make_texts(std::move(offsets), std::move(bytes), present);
  if (c_type != SQL_C_DOUBLE) return values;
  const auto* doubles = reinterpret_cast<const double*>(values->bytes);
  return make_column({Kind::float64}, RawVector<double>(std::span(doubles, present.size())), present);
}

}  // namespace rowturn
