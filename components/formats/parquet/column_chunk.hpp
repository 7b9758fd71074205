#pragma once

#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "core/data/column.hpp"
#include "core/data/schema.hpp"

namespace rowturn {

/// The pages of one leaf column in one row group, made apart from the file that they will go to.
struct ColumnChunk {
  std::shared_ptr<arrow::Buffer> bytes;
  int64_t values = 0;
  int64_t dictionary_size = 0;  ///< the bytes before the first data page
  int64_t unpacked_size = 0;
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, int32_t> data_pages;
  std::optional<parquet::EncodedStatistics> statistics;

  /// Fills in the footer's entry for the chunk, which stands at `offset`.
  void describe(int64_t offset, parquet::ColumnChunkMetaDataBuilder& entry) const;
};

/// Encodes the columns of a Parquet file, on any thread. Text, integers and what is held as one go through our own
/// kernels, which are several times faster than the library's; the library does every other type, and the page headers.
class ChunkEncoder {
 public:
  ChunkEncoder(const Schema& schema, parquet::Compression::type compression);

  /// The footer of a file with these columns and no rows.
  const parquet::FileMetaData& blank() const { return *blank_; }
  const std::shared_ptr<parquet::WriterProperties>& properties() const { return properties_; }

  /// One chunk, or one for each leaf of a nested column.
  std::vector<ColumnChunk> encode(size_t column, std::span<const Column> parts) const;

 private:
  std::shared_ptr<arrow::Buffer> write_file(const std::shared_ptr<arrow::Schema>& fields,
                                            std::span<const Column> parts) const;
  std::vector<ColumnChunk> encode_with_library(size_t column, std::span<const Column> parts) const;

  Schema schema_;
  std::shared_ptr<arrow::Schema> fields_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  std::shared_ptr<parquet::FileMetaData> blank_;
};

}  // namespace rowturn
