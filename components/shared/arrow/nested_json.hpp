#pragma once

#include "components/shared/arrow/interchange.hpp"

namespace rowturn {

/// Lists, maps, structs and unions as JSON, in which each value is spelt as a column of its type would be.
Column nested_to_json(const ArrowColumn& data);

}  // namespace rowturn
