#pragma once

#include <variant>

#include "components/expression/value.hpp"
#include "components/grouping/aggregates.hpp"
#include "components/join/join_plan.hpp"
#include "components/sql/sql_words.hpp"
#include "components/unpivot/groups.hpp"
#include "core/data/merged_columns.hpp"

// What a bound operator does, in the terms of relational algebra, with every name and default resolved. An operator
// puts a `Description` in its `description`. The names and types of its columns are those of its output.

namespace rowturn::described {

struct SortKey {
  enum class Nulls : uint8_t { first, last, as_in_database };
  size_t column;
  bool descending;
  Nulls nulls;  ///< with `as_in_database`, the order of texts is the database's too
};

struct Scan {
  std::string connection;
  std::optional<TableName> table;
  std::string query;            ///< if there is no table
  std::vector<Constant> marks;  ///< the query's values
  Schema stored;
  std::vector<TypeSpec> specs;
  std::vector<SortKey> order;
};

struct Insert {
  struct Existing {
    TableName table;
    Schema targets;  ///< for each input column
  };
  std::string connection;
  TableName table;
  bool replaces;
  std::function<std::optional<Existing>()> look_up;  ///< connects
};

/// Rows that the package holds.
struct Literals {
  Batch texts;
  std::vector<TypeSpec> specs;
};

struct Projection {
  struct Item {
    BoundValue value;
    std::optional<TypeSpec> as;
  };
  std::vector<Item> items;
};

struct Filter {
  BoundValue condition;
};

/// The output is the keys, the passed columns and the cells.
struct Grouping {
  struct Measure : Projection::Item {
    Aggregate aggregate;
    Column fill;
  };
  struct Cell {
    size_t measure;
    size_t slot;
  };
  std::vector<BoundValue> keys;
  std::vector<BoundValue> passed;
  std::vector<BoundValue> on;
  std::vector<std::vector<Column>> slots;  ///< one value for each of `on`
  std::vector<Measure> measures;
  std::vector<Cell> cells;
  bool by_runs = false;
  bool checks_order = false;
};

struct Unpivot {
  Unpivoting plan;
  std::vector<TypeSpec> specs;  ///< for each new column
};

struct Sort {
  std::vector<SortKey> keys;
  bool distinct;
};

/// An option that relational algebra has no counterpart to.
struct Untranslatable {
  std::string option;
};

using Description = std::variant<Untranslatable, Scan, Insert, Literals, Projection, Filter, Grouping, Unpivot, Sort,
                                 JoinPlan, MergedColumns>;

}  // namespace rowturn::described

namespace rowturn {
using described::Description;
}
