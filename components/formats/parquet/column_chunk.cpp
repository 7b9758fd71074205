#include "components/formats/parquet/column_chunk.hpp"

#include <arrow/io/memory.h>
#include <arrow/type.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include "components/formats/parquet/pages.hpp"
#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "core/data/gather.hpp"

namespace rowturn {

void ColumnChunk::describe(int64_t offset, parquet::ColumnChunkMetaDataBuilder& entry) const {
  if (statistics) entry.SetStatistics(*statistics);
  const bool has_dictionary = dictionary_size > 0;
  entry.Finish(values, has_dictionary ? offset : 0, -1, offset + dictionary_size, bytes->size(), unpacked_size,
               has_dictionary, has_dictionary && data_pages.size() > 1, dictionary_pages, data_pages);
}

ChunkEncoder::ChunkEncoder(const Schema& schema, parquet::Compression::type compression)
    : schema_(schema),
      fields_(to_arrow(schema)),
      properties_(parquet::WriterProperties::Builder()
                      .compression(compression)
                      ->enable_store_decimal_as_integer()
                      ->dictionary_pagesize_limit(32 << 10)
                      ->disable_write_page_index()
                      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
                      ->max_row_group_length(INT32_MAX)
                      ->build()),
      blank_(parquet::ReadMetaData(std::make_shared<arrow::io::BufferReader>(write_file(fields_, {})))) {}

std::shared_ptr<arrow::Buffer> ChunkEncoder::write_file(const std::shared_ptr<arrow::Schema>& fields,
                                                        std::span<const Column> parts) const {
  const auto file = checked(arrow::io::BufferOutputStream::Create());
  const auto writer =
      checked(parquet::arrow::FileWriter::Open(*fields, arrow::default_memory_pool(), file, properties_,
                                               parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  if (!parts.empty()) {
    const Column whole = concatenate(parts);
    checked(writer->WriteRecordBatch(*export_batch({{whole}, length(whole)}, fields)));
  }
  checked(writer->Close());
  return checked(file->Finish());
}

/// The library writes only whole files, so the chunks are taken out of a file of this one column.
std::vector<ColumnChunk> ChunkEncoder::encode_with_library(size_t column, std::span<const Column> parts) const {
  const auto file = write_file(arrow::schema({fields_->field(static_cast<int>(column))}), parts);
  const auto footer = parquet::ReadMetaData(std::make_shared<arrow::io::BufferReader>(file));
  const auto group = footer->RowGroup(0);
  std::vector<ColumnChunk> chunks;
  for (int leaf = 0; leaf < group->num_columns(); ++leaf) {
    const auto entry = group->ColumnChunk(leaf);
    const int64_t start = entry->has_dictionary_page() ? entry->dictionary_page_offset() : entry->data_page_offset();
    ColumnChunk& chunk =
        chunks.emplace_back(arrow::SliceBuffer(file, start, entry->total_compressed_size()), entry->num_values(),
                            entry->data_page_offset() - start, entry->total_uncompressed_size());
    for (const parquet::PageEncodingStats& pages : entry->encoding_stats()) {
      (pages.page_type == parquet::PageType::DICTIONARY_PAGE ? chunk.dictionary_pages
                                                             : chunk.data_pages)[pages.encoding] = pages.count;
    }
    if (entry->is_stats_set()) chunk.statistics = entry->statistics()->Encode();
  }
  return chunks;
}

std::vector<ColumnChunk> ChunkEncoder::encode(size_t column, std::span<const Column> parts) const {
  if (!has_own_encoding(schema_[column].type)) return encode_with_library(column, parts);
  return {encode_pages(parts, schema_[column].type, properties_->default_column_properties().compression())};
}

}  // namespace rowturn
