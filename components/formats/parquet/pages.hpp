#pragma once

#include "components/formats/parquet/column_chunk.hpp"

namespace rowturn {

/// Whether `encode_pages` takes this type.
bool has_own_encoding(const Type& type);

ColumnChunk encode_pages(std::span<const Column> parts, const Type& type, parquet::Compression::type compression);

}  // namespace rowturn
