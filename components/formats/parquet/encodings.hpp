#pragma once

#include "core/data/column.hpp"

// Parquet's encodings of whole runs of values. Each appends to `out`.

namespace rowturn {

/// The definition levels of a flat column, with their length before them. An empty mask means that no row is null.
void encode_levels(MaskView valid, size_t rows, Bytes& out);

/// RLE_DICTIONARY, for a dictionary of `entries`.
void encode_indices(std::span<const Row> indices, size_t entries, Bytes& out);

/// PLAIN.
void encode_texts(const Texts& texts, std::span<const Row> rows, Bytes& out);

}  // namespace rowturn
