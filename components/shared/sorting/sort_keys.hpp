#pragma once

#include "core/operator/context.hpp"

namespace rowturn {

/// The order of all rows of `keys`, which `encode_keys` made. Equal keys keep their order. `sizes` are those of the
/// chunks.
RawVector<RowRef> sorted_order(const ChunkedColumn& keys, std::span<const size_t> sizes, const Run& run);

/// The order of a batch of numbers that are not negative.
Rows ascending_order(std::span<const int64_t> numbers);

/// The memory that `sorted_order` takes for each row.
constexpr size_t kSortBytesPerRow = 24;

}  // namespace rowturn
