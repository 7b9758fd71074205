#pragma once

#include "components/shared/sql/description.hpp"
#include "components/shared/sql/sql_words.hpp"

namespace rowturn::described {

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

}  // namespace rowturn::described
