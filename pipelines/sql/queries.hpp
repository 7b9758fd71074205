#pragma once

#include "components/formats/odbc/description.hpp"
#include "pipelines/sql/phrases.hpp"

namespace rowturn::sql {

/// A source's query, made fit to be a step of a WITH.
struct QueryStep {
  std::string own_steps;  ///< those of its own WITH, where one cannot stand in another
  std::vector<std::string> own_names;
  std::string select;
};

QueryStep as_step(const described::Scan& scan, const Phrases& phrases);

}  // namespace rowturn::sql
