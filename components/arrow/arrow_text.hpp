#pragma once

#include "components/arrow/interchange.hpp"

namespace rowturn {

/// An array of any type as text. Lists and structs become JSON, and bytes `\x` and hex digits.
Column arrow_to_text(const ArrowColumn& data);

/// Whether it is one of Arrow's four layouts for bytes.
bool is_bytes(const arrow::DataType& type);

}  // namespace rowturn
