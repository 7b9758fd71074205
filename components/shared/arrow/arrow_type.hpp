#pragma once

#include <arrow/type_fwd.h>

#include "core/data/type.hpp"

namespace rowturn {

/// Our own type where Arrow's is the same, and otherwise one that carries it.
Type from_arrow(const std::shared_ptr<arrow::DataType>& type);

/// Text that came from Arrow has the layout in which it arrived, and any other `utf8`.
std::shared_ptr<arrow::DataType> to_arrow(const Type& type);

}  // namespace rowturn
