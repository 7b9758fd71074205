#pragma once

#include "pipelines/sql/translation.hpp"

namespace rowturn::sql {

/// A grouping of one value on one pivot key, with no passed columns.
struct SimplePivot {
  const described::Grouping& plan;
  std::string from;
  std::vector<Sql> keys;
  Sql on;
  Sql value;
};

/// Nothing if the dialect has no PIVOT, or that would not mean the same.
std::optional<Select> native_pivot(const SimplePivot& pivot, Translation& node);

}  // namespace rowturn::sql
