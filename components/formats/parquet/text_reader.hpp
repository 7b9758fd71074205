#pragma once

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "core/data/column.hpp"

namespace rowturn {

/// Reads the text of one column chunk that is not nested. Pages that refer to the chunk's dictionary stay indices into
/// it, where Arrow's own reader would hash and copy the dictionary for every batch.
class TextReader {
 public:
  TextReader(parquet::RowGroupReader& group, int leaf, const parquet::ColumnDescriptor& column, std::string file);

  /// The next rows, or fewer if the chunk ends. Fails for text that is not UTF-8.
  Column read(size_t rows);

 private:
  class Pages;

  // Each reads up to `most` rows of the current page.
  Column read_indices(size_t most);
  Column read_plain(size_t most);
  Column texts_of(std::span<const parquet::ByteArray> values, MaskView valid) const;
  Mask valid_rows(size_t rows, size_t values) const;

  std::string file_;
  const Pages* pages_;
  std::shared_ptr<parquet::ByteArrayReader> reader_;
  RawVector<int16_t> levels_;
  Column dictionary_;
};

}  // namespace rowturn
