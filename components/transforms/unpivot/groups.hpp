#pragma once

#include "components/shared/expression/value.hpp"

namespace rowturn {

/// One output row for each input row: from output column to value.
using Group = Named<Value>;

/// Reads Tamr's `UNPIVOT (Name, 'Age' AS Feature, "Age (y)" AS Value), (...)`.
std::vector<Group> parse_statement(std::string_view statement);

/// A column that an unpivot makes.
struct NewColumn {
  std::string name;
  std::vector<std::optional<BoundValue>> entries;  ///< one for each group
  bool holds_values = false;                       ///< its entries that are not constants count for `nulls: drop`
  bool alike = false;                              ///< every group has the same entry
};

/// Each form of unpivot comes down to this.
struct Unpivoting {
  std::vector<NewColumn> columns;
  size_t groups = 0;
  std::vector<Picked> kept;
  bool kept_first = true;
  bool drop_nulls = false;
};

std::unique_ptr<Operator> make_unpivoter(Unpivoting plan, const Types& types, Binding& binding);

}  // namespace rowturn
