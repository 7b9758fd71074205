#include "components/formats/odbc/inserter.hpp"

#include <fmt/ranges.h>

namespace rowturn {
namespace {

constexpr size_t kBlockRows = 4096;
constexpr size_t kBlockBytes = size_t{2} << 20U;
constexpr size_t kMarksInLongInsert = 512;

/// How many of the first `rows` make a block. Every value takes the room of its column's longest, so a long one ends
/// it.
size_t block_size(std::span<const ParameterValues> columns, std::span<const Row> rows) {
  std::vector<size_t> widths(columns.size());
  for (size_t count = 0; count < rows.size(); ++count) {
    size_t bytes = 0;
    for (size_t i = 0; i < columns.size(); ++i) bytes += widths[i] = std::max(widths[i], columns[i].width(rows[count]));
    if (count > 0 && (count + 1) * bytes > kBlockBytes) return count;
  }
  return rows.size();
}

}  // namespace

Inserter::Inserter(const Connection& connection, const TableName& table, const SqlColumns& columns, bool row_by_row)
    : by_array_(connection),
      // SQLite's driver gives every binary in an array the size of the first.
      most_rows_(connection.product().loosely_typed && std::ranges::any_of(columns, &Type::is_binary, &SqlColumn::type)
                     ? 1
                     : kBlockRows),
      long_rows_(row_by_row ? 0 : kMarksInLongInsert / columns.size()) {
  std::vector<std::string> names;
  for (const SqlColumn& column : columns) names.push_back(connection.name(column.name));
  const auto sql = [&, marks = fmt::format("({})", fmt::join(std::string(names.size(), '?'), ", "))](size_t rows) {
    return fmt::format("INSERT INTO {} ({}) VALUES {}", connection.name(table), fmt::join(names, ", "),
                       fmt::join(std::vector(rows, marks), ", "));
  };
  by_array_.prepare(sql(1));
  if (connection.product().prefers_long_inserts && long_rows_ > 0) long_.emplace(connection).prepare(sql(long_rows_));
}

std::vector<Block> Inserter::lay_out(std::span<const ParameterValues> columns, std::span<const Row> rows) const {
  std::vector<Block> blocks;
  for (; !rows.empty(); rows = rows.subspan(blocks.back().rows.size())) {
    Block& block =
        blocks.emplace_back(Rows(rows.first(block_size(columns, rows.first(std::min(rows.size(), most_rows_))))));
    for (const ParameterValues& column : columns) block.arrays.emplace_back(column, block.rows);
  }
  return blocks;
}

size_t Inserter::insert(Block& block, size_t first, size_t count) {
  const size_t width = block.arrays.size();
  size_t inserted = 0;
  statuses_.assign(statuses_.size(), SQL_PARAM_SUCCESS);
  for (; long_ && count >= long_rows_; first += long_rows_, count -= long_rows_) {
    for (size_t mark = 0; mark < long_rows_ * width; ++mark)
      block.arrays[mark % width].bind(*long_, mark + 1, first + mark / width);
    inserted += execute(*long_, long_rows_);
  }
  if (count == 0) return inserted;
  statuses_.assign(count, SQL_PARAM_SUCCESS);
  by_array_.set(SQL_ATTR_PARAMSET_SIZE, count);
  by_array_.set(SQL_ATTR_PARAM_STATUS_PTR, statuses_.data());
  for (size_t i = 0; i < width; ++i) block.arrays[i].bind(by_array_, i + 1, first);
  return inserted + execute(by_array_, count);
}

size_t Inserter::execute(const Statement& statement, size_t rows) const {
  std::optional<size_t> counted;
  try {
    statement.check(statement.wait_for(SQLExecute));
    // An error in one row of an array may be only a warning for the call, or wait among its further results.
    do {
      if (std::ranges::contains(statuses_, SQL_PARAM_ERROR)) throw statement.error();
      SQLLEN count = -1;
      if (SQL_SUCCEEDED(SQLRowCount(statement, &count)) && count >= 0) counted = counted.value_or(0) + count;
    } while (statement.next_result());
  } catch (const OdbcError&) {
    SQLFreeStmt(statement, SQL_CLOSE);  // unread results would keep the connection busy
    throw;
  }
  return statement.connection.product().counts_inserted_rows ? counted.value_or(rows) : rows;
}

}  // namespace rowturn
