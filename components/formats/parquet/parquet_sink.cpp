#include <parquet/file_writer.h>

#include <ranges>

#include "components/components.hpp"
#include "components/formats/parquet/column_chunk.hpp"
#include "components/shared/arrow/sink_stream.hpp"

namespace rowturn {
namespace {

enum class Packing : uint8_t { snappy, zstd, none };

std::span<const std::string_view> choices(Packing) {
  static constexpr auto kNames = std::to_array<std::string_view>({"snappy", "zstd", "none"});
  return kNames;
}

constexpr std::array kCodecs{parquet::Compression::SNAPPY, parquet::Compression::ZSTD,
                             parquet::Compression::UNCOMPRESSED};
constexpr size_t kGroupRows = size_t{1} << 17U;
constexpr size_t kGroupBytes = size_t{32} << 20U;
constexpr size_t kLeastGroupBytes = size_t{8} << 20U;

/// Collects rows into groups, each of which is encoded by tasks of its own while the next ones fill.
class ParquetWriter : public Operator {
 public:
  ParquetWriter(const OutputPath& path, Packing packing, Binding& binding)
      : Operator(SinkFile::traits_for(path)),
        path_(path),
        context_(binding.context),
        reservation_(context_.hold()),
        group_bytes_(std::clamp(context_.run.memory_limit / 8, kLeastGroupBytes, kGroupBytes)),
        encoder_(binding.input(), kCodecs[static_cast<size_t>(packing)]) {
    outputs = {binding.input()};
  }

  void start() override {
    file_ = std::make_unique<SinkFile>(path_, context_);
    file_->write("PAR1");
    footer_ = parquet::FileMetaDataBuilder::Make(encoder_.blank().schema(), encoder_.properties());
  }

  void process(Work& work) const override { work.outputs[0] = work.input; }

  void in_order(Work& work) override {
    if (work.input.rows > 0) collect(work.input);
    if (group_.rows >= kGroupRows || group_.bytes >= group_bytes_ || (work.last && group_.rows > 0)) start_encoding();
    const size_t room = std::max(context_.run.memory_limit / 4, group_bytes_);
    while (!encoding_.empty() && (work.last || encoding_.is_ready() || encoding_.size() > context_.run.threads ||
                                  reservation_.bytes() > room))
      write(encoding_.take());
    if (!work.last) return;
    SinkStream stream(*file_);
    parquet::WriteFileMetaData(*footer_->Finish(encoder_.blank().key_value_metadata()), &stream);
    file_->finish();
  }

 private:
  struct RowGroup {
    std::vector<std::vector<Column>> columns;
    size_t rows = 0;
    size_t bytes = 0;
  };

  struct EncodedGroup {
    std::vector<std::vector<ColumnChunk>> columns;
    size_t rows;
    size_t bytes;  ///< before encoding
  };

  void collect(const Batch& batch) {
    group_.columns.resize(batch.columns.size());
    group_.rows += batch.rows;
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      const Column& column = group_.columns[i].emplace_back(batch.columns[i]);
      // After a filter, a text column keeps alive the rows that were left out.
      group_.bytes += kColumnOverhead + byte_size(column) +
                      (column->dictionary ? std::min(byte_size(column->dictionary), size_t{256} << 10U) : 0);
    }
  }

  void start_encoding() {
    reservation_.set(reservation_.bytes() + group_.bytes);
    encoding_.add(*context_.run.workers, [this, group = std::exchange(group_, {})]() mutable {
      EncodedGroup encoded{decltype(EncodedGroup::columns)(group.columns.size()), group.rows, group.bytes};
      context_.run.parallel_for(group.columns.size(), [&](size_t i) {
        encoded.columns[i] = encoder_.encode(i, std::exchange(group.columns[i], {}));
      });
      return encoded;
    });
  }

  void write(const EncodedGroup& group) {
    parquet::RowGroupMetaDataBuilder& entry = *footer_->AppendRowGroup();
    entry.set_num_rows(static_cast<int64_t>(group.rows));
    int64_t unpacked_size = 0;
    for (const ColumnChunk& chunk : group.columns | std::views::join) {
      chunk.describe(static_cast<int64_t>(file_->written()), *entry.NextColumnChunk());
      file_->write(std::string_view(*chunk.bytes));
      unpacked_size += chunk.unpacked_size;
    }
    entry.Finish(unpacked_size);
    reservation_.set(reservation_.bytes() - group.bytes);
  }

  const OutputPath& path_;
  Context& context_;
  MemoryReservation reservation_;
  size_t group_bytes_;
  ChunkEncoder encoder_;
  std::unique_ptr<SinkFile> file_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  RowGroup group_;
  TaskQueue<EncodedGroup> encoding_;
};

class ParquetSink : public Component {
 public:
  void declare(Options& options) override {
    options.required("path", path_, "The file, or - for standard output.");
    options.optional("compression", compression_, "How pages are compressed.");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    if (binding.input().size() == 0) refuse("a Parquet file needs at least one column");
    return std::make_unique<ParquetWriter>(path_, compression_, binding);
  }

 private:
  OutputPath path_;
  Packing compression_ = Packing::snappy;
};

}  // namespace

void add_parquet_sink(Registry& registry) { registry.add_sink<ParquetSink>("parquet_sink", "Writes Parquet."); }

}  // namespace rowturn
