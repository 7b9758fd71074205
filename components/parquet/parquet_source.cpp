#include <arrow/array/array_base.h>
#include <arrow/chunked_array.h>
#include <arrow/io/file.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include "components/arrow/arrow_status.hpp"
#include "components/arrow/interchange.hpp"
#include "components/components.hpp"
#include "components/files/table_source.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

/// Bounds what one thread decodes at a time, however large or wide a row group is.
constexpr int64_t kPieceBytes = 16 << 20;
constexpr int64_t kPieceCells = 2 << 20;
constexpr int64_t kPieceRows = 1 << 17;

/// Reading such a chunk as a dictionary costs less than spelling it out; reading any other as one costs more.
bool is_all_dictionary(const parquet::ColumnChunkMetaData& chunk) {
  using parquet::Encoding;
  const auto spelt_out = [](const parquet::PageEncodingStats& pages) {
    return pages.page_type != parquet::PageType::DICTIONARY_PAGE && pages.encoding != Encoding::RLE_DICTIONARY &&
           pages.encoding != Encoding::PLAIN_DICTIONARY;
  };
  return chunk.has_dictionary_page() && std::ranges::none_of(chunk.encoding_stats(), spelt_out);
}

class ParquetFile {
 public:
  explicit ParquetFile(const FileSet::Member& member)
      : doing("cannot read " + member.name + " as Parquet"),
        file_(checked(arrow::io::ReadableFile::Open(member.path), doing)) {
    member.check_unchanged(false);
    const auto reader = open(parquet::ArrowReaderProperties());
    metadata = reader->parquet_reader()->metadata();
    checked(reader->GetSchema(&schema), doing);
    for (const auto& field : reader->manifest().schema_fields) leaves_.push_back(field.column_index);
  }

  /// A reader of one row group, whose text columns stay encoded where they are.
  std::unique_ptr<parquet::arrow::FileReader> open_group(int group) const {
    parquet::ArrowReaderProperties properties;
    const auto rows = metadata->RowGroup(group);
    for (int i = 0; i < schema->num_fields(); ++i) {
      if (from_arrow(schema->field(i)->type()).is_text())
        properties.set_read_dictionary(leaves_[i], is_all_dictionary(*rows->ColumnChunk(leaves_[i])));
    }
    return open(properties, metadata->Subset({group}));
  }

  std::string doing;
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;

 private:
  std::unique_ptr<parquet::arrow::FileReader> open(parquet::ArrowReaderProperties properties,
                                                   std::shared_ptr<parquet::FileMetaData> known = {}) const {
    parquet::ReaderProperties bytes;
    bytes.enable_buffered_stream();
    bytes.set_buffer_size(256 << 10);
    bytes.set_page_checksum_verification(true);
    // As nanoseconds, the 9999-12-31 that Spark and Hive write would wrap around.
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    properties.set_pre_buffer(false);
    properties.set_use_threads(false);
    parquet::arrow::FileReaderBuilder builder;
    checked(builder.Open(file_, bytes, std::move(known)), doing);
    return checked(builder.properties(properties)->Build(), doing);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::vector<int> leaves_;
};

/// A row group that is being read, each column by itself.
struct OpenGroup {
  std::shared_ptr<const ParquetFile> file;
  std::unique_ptr<parquet::arrow::FileReader> reader;
  std::vector<std::unique_ptr<parquet::arrow::ColumnReader>> columns;
  int64_t rows_left;
  int64_t piece_rows;

  Column read(size_t column, size_t rows, std::string_view name) {
    if (!columns[column]) checked(reader->GetColumn(static_cast<int>(column), &columns[column]), file->doing);
    std::shared_ptr<arrow::ChunkedArray> arrays;
    checked(columns[column]->NextBatch(static_cast<int64_t>(rows), &arrays), file->doing);
    if (std::cmp_not_equal(arrays->length(), rows)) fail("{}: a column has fewer rows than its row group", file->doing);
    std::vector<Column> parts;
    for (const auto& array : arrays->chunks()) parts.push_back(import_checked(array->data(), name));
    return concatenate(parts);
  }
};

class ParquetReader : public TableSource {
 public:
  ParquetReader(const FileOptions& options, const Types& types, Context& of_node)
      : TableSource(FileSet(options, of_node.run), of_node) {
    files.make_seekable(true, context);
    for (size_t file = 0; file < files.size(); ++file) {
      auto opened = std::make_shared<ParquetFile>(files[file]);
      files.add_columns(file, from_arrow(*opened->schema));
      context.bytes_total += std::filesystem::file_size(files[file].path);
      if (file == 0) open_ = std::move(opened);
    }
    set_types(types.of(files.columns().schema()));
    overlap_windows();
  }

 private:
  /// False at the end.
  bool open_next_group() {
    while (open_ && next_group_ == open_->metadata->num_row_groups()) {
      open_ = ++file_ < files.size() ? std::make_shared<ParquetFile>(files[file_]) : nullptr;
      next_group_ = 0;
      next_row_ = 1;
    }
    if (!open_) return false;
    const auto group = open_->metadata->RowGroup(next_group_);
    const int64_t rows = group->num_rows();
    const int64_t pieces = std::max({group->total_byte_size() / kPieceBytes, rows / kPieceCells * group->num_columns(),
                                     rows / kPieceRows}) +
                           1;
    const int64_t piece_rows = std::min(rows / pieces, kPieceCells / (group->num_columns() + 1)) + 1;
    group_ = std::make_shared<OpenGroup>(open_, open_->open_group(next_group_++),
                                         decltype(OpenGroup::columns)(open_->schema->num_fields()), rows, piece_rows);
    for (int column = 0; column < group->num_columns(); ++column)
      context.bytes_done += group->ColumnChunk(column)->total_compressed_size();
    return true;
  }

  /// One piece from each of a few row groups, or the next piece of a large one. All their columns decode in parallel.
  std::vector<Piece> next_window() override {
    struct Task {
      std::shared_ptr<OpenGroup> group;
      size_t piece;
      size_t column;
    };
    std::vector<Piece> window;
    std::vector<Task> tasks;
    for (int64_t cells = 0;
         cells < kPieceCells / 2 * static_cast<int64_t>(context.run.threads) && window.size() < 64;) {
      if (!group_ && !open_next_group()) break;
      const int64_t rows = std::min(group_->rows_left, group_->piece_rows);
      const Usage used = wanted_of(file_, group_->columns.size());
      for (size_t column = 0; rows > 0 && column < used.size(); ++column) {
        if (used[column]) tasks.push_back({group_, window.size(), column});
      }
      if (rows > 0) {
        window.push_back({{std::vector(used.size(), make_left_out(rows)), static_cast<size_t>(rows),
                           Origins(files[file_].origin + next_row_)},
                          file_});
      }
      next_row_ += rows;
      cells += rows * std::ssize(used);
      if ((group_->rows_left -= rows) > 0) break;
      group_.reset();
    }
    context.run.parallel_for(tasks.size(), [&](size_t i) {
      Piece& piece = window[tasks[i].piece];
      piece.batch.columns[tasks[i].column] =
          std::exchange(tasks[i].group, {})->read(tasks[i].column, piece.batch.rows, files[piece.file].name);
    });
    return window;
  }

  std::shared_ptr<const ParquetFile> open_;
  std::shared_ptr<OpenGroup> group_;
  size_t file_ = 0;
  int next_group_ = 0;
  Origin next_row_ = 1;
};

}  // namespace

void add_parquet_source(Registry& registry) {
  registry.add<TableFiles<ParquetReader>>("parquet_source", Inputs::none,
                                          "Reads Parquet: only the columns that are used, and row groups in parallel.");
}

}  // namespace rowturn
