#pragma once

#include "core/data/column.hpp"
#include "core/data/schema.hpp"

namespace rowturn {

/// The columns of several tables, matched by name, in order of first appearance.
class MergedColumns {
 public:
  /// Adds the next table. Refuses a column whose type does not meet that of the tables before.
  void add(const Schema& table, std::string_view table_name);

  const Schema& schema() const { return schema_; }
  /// Where a table has one of the merged columns.
  std::optional<size_t> position(size_t table, size_t column) const {
    return column < tables_[table].size() ? tables_[table][column].position : std::nullopt;
  }
  /// A table's columns in the merged order and types, with nulls for those that it lacks.
  std::vector<Column> arrange(size_t table, const std::vector<Column>& columns, size_t rows) const;

  /// For each of a table's own columns, whether the merged column that it goes to passes `test`.
  template <class Test>
  std::vector<bool> of_table(size_t table, Test test) const {
    std::vector<bool> passes(schema_.size());
    for (size_t column = 0; column < schema_.size(); ++column) {
      if (const auto own = position(table, column)) passes[*own] = test(column);
    }
    return passes;
  }

 private:
  struct Place {
    std::optional<size_t> position;
    Type type;
  };

  Schema schema_;
  std::vector<std::vector<Place>> tables_;
};

}  // namespace rowturn
