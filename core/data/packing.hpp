#pragma once

#include <vector>

#include "core/data/column.hpp"

namespace rowturn {

/// The types of the columns in the `foreign` layout, which only they can read back.
using ForeignTypes = std::vector<std::shared_ptr<const ForeignType>>;

/// Columns as one run of bytes, for this process to read again.
Bytes pack_columns(std::span<const Column> columns, ForeignTypes& foreign);
/// The columns stay where they are in `packed`.
std::vector<Column> unpack_columns(Bytes packed, size_t rows, const ForeignTypes& foreign);

}  // namespace rowturn
