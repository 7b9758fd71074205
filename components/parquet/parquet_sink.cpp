#include <parquet/file_writer.h>

#include <ranges>

#include "components/arrow/sink_stream.hpp"
#include "components/components.hpp"
#include "components/parquet/column_chunk.hpp"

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

/// Collects a row group for each thread, and encodes all their columns in parallel.
class ParquetWriter : public Operator {
 public:
  ParquetWriter(const OutputPath& path, Packing packing, Binding& binding)
      : path_(path), run_(binding.context.run), encoder_(binding.input(), kCodecs[static_cast<size_t>(packing)]) {
    outputs = {binding.input()};
    lanes = 1;
  }

  void start() override {
    file_ = std::make_unique<SinkFile>(path_, run_);
    file_->write("PAR1");
    footer_ = parquet::FileMetaDataBuilder::Make(encoder_.blank().schema(), encoder_.properties());
  }

  void process(Work& work) const override { work.outputs[0] = work.input; }

  void in_order(Work& work, size_t /*lane*/) override {
    if (work.input.rows > 0) collect(work.input);
    if (!work.last) return;
    write_groups();
    SinkStream stream(*file_);
    parquet::WriteFileMetaData(*footer_->Finish(encoder_.blank().key_value_metadata()), &stream);
    file_->finish();
  }

 private:
  struct RowGroup {
    std::vector<std::vector<Column>> columns;
    size_t rows = 0;
    size_t bytes = 0;

    bool full() const { return rows >= kGroupRows || bytes >= kGroupBytes; }
  };

  void collect(const Batch& batch) {
    if (groups_.empty() || groups_.back().full()) groups_.emplace_back().columns.resize(batch.columns.size());
    RowGroup& group = groups_.back();
    for (size_t i = 0; i < batch.columns.size(); ++i) group.columns[i].push_back(batch.columns[i]);
    group.rows += batch.rows;
    // After a filter, a text column keeps alive the rows that were left out.
    for (const Column& column : batch.columns)
      group.bytes += kColumnOverhead + weight(column) +
                     (column->dictionary ? std::min(weight(column->dictionary), size_t{256} << 10U) : 0);
    if (group.full() && groups_.size() * batch.columns.size() >= 4 * run_.threads) write_groups();
  }

  void write_groups() {
    const size_t width = outputs[0].size();
    std::vector<std::vector<ColumnChunk>> chunks(groups_.size() * width);
    run_.parallel_for(chunks.size(), [&](size_t i) {
      chunks[i] = encoder_.encode(i % width, std::exchange(groups_[i / width].columns[i % width], {}));
    });
    for (size_t group = 0; group < groups_.size(); ++group) {
      parquet::RowGroupMetaDataBuilder& entry = *footer_->AppendRowGroup();
      entry.set_num_rows(static_cast<int64_t>(groups_[group].rows));
      int64_t unpacked_size = 0;
      for (const ColumnChunk& chunk : std::span(chunks).subspan(group * width, width) | std::views::join) {
        chunk.describe(static_cast<int64_t>(file_->written()), *entry.NextColumnChunk());
        file_->write(std::string_view(*chunk.bytes));
        unpacked_size += chunk.unpacked_size;
      }
      entry.Finish(unpacked_size);
    }
    groups_.clear();
  }

  const OutputPath& path_;
  Run& run_;
  ChunkEncoder encoder_;
  std::unique_ptr<SinkFile> file_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::vector<RowGroup> groups_;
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

void add_parquet_sink(Registry& registry) { registry.add<ParquetSink>("parquet_sink", Inputs::one, "Writes Parquet."); }

}  // namespace rowturn
