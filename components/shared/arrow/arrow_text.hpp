#pragma once

#include "components/shared/arrow/interchange.hpp"

namespace rowturn {

/// An array of any type as text. Lists and structs become JSON, and bytes `\x` and hex digits.
Column arrow_to_text(const ArrowColumn& data, char point = '.');

/// Texts that are equal as the values are, and that put numbers and bytes in their order.
Column arrow_to_key(const ArrowColumn& data);

/// Whether it is one of Arrow's four layouts for bytes.
bool is_bytes(const arrow::DataType& type);

}  // namespace rowturn
