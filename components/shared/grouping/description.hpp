#pragma once

#include "components/shared/grouping/aggregates.hpp"
#include "components/shared/sql/description.hpp"

namespace rowturn::described {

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

}  // namespace rowturn::described
