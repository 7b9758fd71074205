#pragma once

#include "components/shared/sql/description.hpp"
#include "components/transforms/unpivot/groups.hpp"

namespace rowturn::described {

struct Unpivot {
  Unpivoting plan;
  std::vector<TypeSpec> specs;  ///< for each new column
};

}  // namespace rowturn::described
