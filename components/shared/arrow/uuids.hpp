#pragma once

#include <arrow/type_fwd.h>

#include "core/data/column.hpp"

namespace rowturn {

bool is_uuid(const arrow::DataType& type);

/// As in `01234567-89ab-cdef-0123-456789abcdef`.
Column uuids_to_text(const Column& uuids);
/// Refuses a text in any other spelling than that one, in either case.
Column parse_uuids(const Column& column);

}  // namespace rowturn
