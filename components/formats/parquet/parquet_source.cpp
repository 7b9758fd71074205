#include <arrow/array/array_base.h>
#include <arrow/chunked_array.h>
#include <arrow/io/file.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_page.h>
#include <parquet/file_reader.h>

#include "components/components.hpp"
#include "components/formats/parquet/int96.hpp"
#include "components/formats/parquet/text_reader.hpp"
#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "components/shared/files/table_source.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

/// What is decoded at a time for each thread, however large or wide a row group is.
constexpr int64_t kWindowCells = 1 << 18;
constexpr int64_t kWindowBytes = 4 << 20;
/// Each column of a piece has a fixed cost, which a wide table needs more rows to spread.
constexpr int64_t kFewestRows = 256;
constexpr size_t kMostGroups = 64;
/// What a window may take if every value is its dictionary's longest.
constexpr int64_t kWorstWindowBytes = 8 << 20;

int64_t longest_dictionary_entry(parquet::RowGroupReader& group, int leaf) {
  const auto pages = group.GetColumnPageReader(leaf);
  const auto page = pages->NextPage();
  if (!page || page->type() != parquet::PageType::DICTIONARY_PAGE) return 0;
  // Each entry is a length of four bytes, and then its bytes.
  int64_t longest = 0;
  for (int64_t at = 0; at + 4 <= page->size();) {
    const int64_t size = load<uint32_t>(page->data() + at);
    longest = std::max(longest, std::min<int64_t>(size, page->size()));
    at += 4 + size;
  }
  return longest;
}

class ParquetFile {
 public:
  /// `known` is what an earlier opening found in `int96`.
  explicit ParquetFile(const FileSet::Member& member, const std::vector<Int96As>* known = nullptr)
      : name(member.name),
        doing("cannot read " + member.name + " as Parquet"),
        file_(checked(arrow::io::ReadableFile::Open(member.path), doing)) {
    member.check_unchanged();
    const auto reader = open(nullptr, arrow::TimeUnit::MICRO);
    metadata = reader->parquet_reader()->metadata();
    checked(reader->GetSchema(&schema), doing);
    for (const auto& field : reader->manifest().schema_fields)
      text_leaves.push_back(from_arrow(field.field->type()).is_text() ? std::optional(field.column_index)
                                                                      : std::nullopt);
    is_text_leaf_.resize(metadata->num_columns());
    for (const std::optional<int>& leaf : text_leaves) {
      if (leaf) is_text_leaf_[*leaf] = true;
    }
    int96 = known != nullptr ? *known : survey_int96(*reader, doing);
    if (needs_nanos()) set_int96_types();
  }

  bool needs_nanos() const {
    return std::ranges::any_of(int96, [](Int96As as) { return as != Int96As::micros; });
  }

  std::unique_ptr<parquet::arrow::FileReader> open_group(int group, arrow::TimeUnit::type int96_unit) const {
    return open(metadata->Subset({group}), int96_unit);
  }

  /// The most that a group's values can take beyond its pages, which hold a run or a repeated value only once.
  /// Text that is not nested stays in its dictionary.
  double most_expansion(parquet::RowGroupReader& group) const try {
    double bytes = 0;
    for (int leaf = 0; leaf < group.metadata()->num_columns(); ++leaf) {
      const parquet::ColumnDescriptor& column = *metadata->schema()->Column(leaf);
      const bool is_bytes = column.physical_type() == parquet::Type::BYTE_ARRAY;
      int64_t each = (column.max_repetition_level() > 0 ? 16 : 0) + std::max(column.type_length() - 16, 0);
      if (is_bytes && !is_text_leaf_[leaf]) each += longest_dictionary_entry(group, leaf);
      if (each > 0)
        bytes += static_cast<double>(each) * static_cast<double>(group.metadata()->ColumnChunk(leaf)->num_values());
    }
    return bytes;
  } catch (const parquet::ParquetException& error) {
    fail("{}: {}", doing, error.what());
  }

  std::string name;
  std::string doing;
  std::vector<std::optional<int>> text_leaves;  ///< for each column that is text
  std::vector<Int96As> int96;                   ///< for each column
  std::shared_ptr<parquet::FileMetaData> metadata;
  std::shared_ptr<arrow::Schema> schema;

 private:
  void set_int96_types() {
    std::shared_ptr<arrow::Schema> in_nanos;
    checked(open(metadata, arrow::TimeUnit::NANO)->GetSchema(&in_nanos), doing);
    arrow::FieldVector fields = schema->fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      if (int96[i] == Int96As::nanos) fields[i] = in_nanos->fields()[i];
      if (int96[i] == Int96As::text) fields[i] = fields[i]->WithType(arrow::utf8());
    }
    schema = arrow::schema(std::move(fields));
  }

  std::unique_ptr<parquet::arrow::FileReader> open(std::shared_ptr<parquet::FileMetaData> known,
                                                   arrow::TimeUnit::type int96_unit) const {
    parquet::ArrowReaderProperties properties;
    parquet::ReaderProperties bytes;
    bytes.enable_buffered_stream();
    bytes.set_buffer_size(256 << 10);
    bytes.set_page_checksum_verification(true);
    properties.set_coerce_int96_timestamp_unit(int96_unit);
    properties.set_arrow_extensions_enabled(true);  // for UUIDs and JSON
    properties.set_pre_buffer(false);
    properties.set_use_threads(false);
    parquet::arrow::FileReaderBuilder builder;
    checked(builder.Open(file_, bytes, std::move(known)), doing);
    return checked(builder.properties(properties)->Build(), doing);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::vector<bool> is_text_leaf_;
};

/// A row group that is being read, each column by itself.
struct OpenGroup {
  std::shared_ptr<const ParquetFile> file;
  std::unique_ptr<parquet::arrow::FileReader> reader;
  std::unique_ptr<parquet::arrow::FileReader> nano_reader;  ///< if a column of INT96 needs it
  struct Reader {
    std::unique_ptr<TextReader> text;
    std::unique_ptr<parquet::arrow::ColumnReader> other;
    std::unique_ptr<parquet::arrow::ColumnReader> in_nanos;
  };
  std::vector<Reader> columns;
  int64_t rows_left;
  int64_t piece_rows = 0;
  double window_share = 0;  ///< that one row takes

  Column read(size_t column, size_t rows) try {
    const std::optional<int> leaf = file->text_leaves[column];
    Column piece = leaf ? read_text(columns[column].text, *leaf, rows) : read_other(column, rows);
    if (length(piece) != rows) fail("{}: a column has fewer rows than its row group", file->doing);
    if (rows_left == 0) columns[column] = {};  // the next column can use its buffers
    return piece;
  } catch (const parquet::ParquetException& error) {
    fail("{}: {}", file->doing, error.what());
  }

  Column read_text(std::unique_ptr<TextReader>& text, int leaf, size_t rows) const {
    if (!text) {
      text = std::make_unique<TextReader>(*reader->parquet_reader()->RowGroup(0), leaf,
                                          *file->metadata->schema()->Column(leaf), file->name);
    }
    return text->read(rows);
  }

  Column read_other(size_t column, size_t rows) {
    const auto usual = [&] { return read_array(*reader, columns[column].other, column, rows); };
    if (file->int96[column] == Int96As::micros) return usual();
    const Column nanos = read_array(*nano_reader, columns[column].in_nanos, column, rows);
    return file->int96[column] == Int96As::nanos ? nanos : int96_texts(usual(), nanos);
  }

  Column read_array(parquet::arrow::FileReader& from, std::unique_ptr<parquet::arrow::ColumnReader>& other,
                    size_t column, size_t rows) const {
    if (!other) checked(from.GetColumn(static_cast<int>(column), &other), file->doing);
    std::shared_ptr<arrow::ChunkedArray> arrays;
    checked(other->NextBatch(static_cast<int64_t>(rows), &arrays), file->doing);
    std::vector<Column> parts;
    for (const auto& array : arrays->chunks()) parts.push_back(import_column(array->data()));
    return parts.empty() ? make_nulls(Type::null(), 0) : concatenate(parts);
  }
};

class ParquetReader : public TableSource {
 public:
  ParquetReader(const FileOptions& options, const Types& types, Context& of_node)
      : TableSource(FileSet(options, of_node), of_node) {
    files.make_seekable(true, context);
    for (size_t file = 0; file < files.size(); ++file) {
      auto opened = std::make_shared<ParquetFile>(files[file]);
      files.add_columns(file, from_arrow(*opened->schema));
      int96_.push_back(opened->int96);
      context.bytes_total += std::filesystem::file_size(files[file].path);
      if (file == 0) open_ = std::move(opened);
    }
    set_types(files.bind_types(types, files.columns().schema()));
  }

 private:
  struct ColumnTask {
    std::shared_ptr<OpenGroup> group;
    size_t piece;
    size_t column;
  };

  /// False at the end.
  bool open_next_group() {
    while (open_ && next_group_ == open_->metadata->num_row_groups()) {
      open_ = ++file_ < files.size() ? std::make_shared<ParquetFile>(files[file_], &int96_[file_]) : nullptr;
      next_group_ = 0;
      next_row_ = 1;
    }
    if (!open_) return false;
    const auto group = open_->metadata->RowGroup(next_group_);
    const int64_t rows = group->num_rows();
    const auto threads = static_cast<int64_t>(context.run.threads);
    const int64_t window_bytes =
        std::clamp(static_cast<int64_t>(context.run.memory_limit / 8), kWindowBytes, kWindowBytes * threads);
    const int64_t most_rows = std::max(kWindowCells * threads / std::max(group->num_columns(), 1), kFewestRows);

    const int number = next_group_++;
    group_ =
        std::make_shared<OpenGroup>(open_, open_->open_group(number, arrow::TimeUnit::MICRO),
                                    open_->needs_nanos() ? open_->open_group(number, arrow::TimeUnit::NANO) : nullptr,
                                    decltype(OpenGroup::columns)(open_->schema->num_fields()), rows);
    const double expansion = open_->most_expansion(*group_->reader->parquet_reader()->RowGroup(0));
    const double windows = std::max(expansion / kWorstWindowBytes,
                                    static_cast<double>(group->total_byte_size()) / static_cast<double>(window_bytes));
    const auto pieces = static_cast<int64_t>(std::min(windows, static_cast<double>(rows)));
    group_->piece_rows = rows / (std::max(pieces, rows / most_rows) + 1) + 1;
    group_->window_share = windows / static_cast<double>(std::max<int64_t>(rows, 1));
    for (int column = 0; column < group->num_columns(); ++column)
      context.bytes_done += group->ColumnChunk(column)->total_compressed_size();
    return true;
  }

  /// A row group, a few small ones, or the next piece of a large one. All their columns decode in parallel.
  Window plan_window() override {
    std::vector<Piece> window;
    std::vector<ColumnTask> tasks;
    const auto threads = static_cast<double>(context.run.threads);
    double filled = 0;  // of all that may be decoded ahead
    while (filled * threads < 1 && window.size() < kMostGroups) {
      if (!group_ && !open_next_group()) break;
      const int64_t rows = std::min(group_->rows_left, group_->piece_rows);
      const Usage used = wanted_of(file_, group_->columns.size());
      for (size_t column = 0; rows > 0 && column < used.size(); ++column) {
        if (used[column]) tasks.push_back({group_, window.size(), column});
      }
      if (rows > 0) {
        window.push_back({{std::vector(used.size(), make_pruned(rows)), static_cast<size_t>(rows),
                           Origins(files[file_].origin + next_row_)},
                          file_});
      }
      next_row_ += rows;
      filled += 2 * static_cast<double>(rows) *
                std::max(group_->window_share, static_cast<double>(used.size()) / kWindowCells / threads);
      if ((group_->rows_left -= rows) > 0) break;
      group_.reset();
    }
    const double share = group_ || window.empty() ? 1 : std::max(filled, 1 / threads);
    return {[this, window = std::move(window), tasks = std::move(tasks)] mutable {
              return decode(std::move(window), std::move(tasks));
            },
            share};
  }

  std::vector<Piece> decode(std::vector<Piece> window, std::vector<ColumnTask> tasks) const {
    context.run.parallel_for(tasks.size(), [&](size_t i) {
      Piece& piece = window[tasks[i].piece];
      piece.batch.columns[tasks[i].column] = std::exchange(tasks[i].group, {})->read(tasks[i].column, piece.batch.rows);
    });
    return window;
  }

  std::vector<std::vector<Int96As>> int96_;  ///< of each file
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
