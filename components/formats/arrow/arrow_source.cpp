#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/type.h>

#include "components/components.hpp"
#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "components/shared/files/byte_stream.hpp"
#include "components/shared/files/table_source.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

constexpr std::string_view kFileMagic = "ARROW1";
constexpr size_t kWindowBytes = size_t{4} << 20U;

/// All but what we check faster ourselves: views, and that text is UTF-8.
arrow::Status validate(const ArrowColumn& array) {
  const auto id = array->type->id();
  if (id == arrow::Type::STRING_VIEW) return arrow::MakeArray(array)->Validate();
  const ArrowColumn bytes = array->Copy();
  if (arrow::is_string(id)) bytes->type = id == arrow::Type::STRING ? arrow::binary() : arrow::large_binary();
  return arrow::MakeArray(bytes)->ValidateFull();
}

class BytesBuffer : public arrow::Buffer {
 public:
  explicit BytesBuffer(Bytes bytes) : Buffer(view(bytes)), bytes_(std::move(bytes)) {}

 private:
  Bytes bytes_;
};

/// Lets Arrow read a pipe or a compressed file.
class ArrowInput : public arrow::io::InputStream {
 public:
  ArrowInput(const std::string& path, const Run& run)
      : run_(run), stream_(open_stream(std::make_shared<File>(File::open_to_read(path)), path)) {}

  bool ready() { return stream_->ready({}); }

  /// Arrow takes the end of the bytes for the end of a stream, and never looks past an end mark. Either loses rows.
  void check_end(std::string_view doing) {
    if (ran_dry_) fail("{}: it is cut off, or its writer was not closed", doing);
    if (checked(Read(1))->size() > 0) fail("{}: more follows the end of its stream", doing);
  }

  /// Takes nothing out of the stream.
  bool starts_with(std::string_view magic) {
    peeked_ = std::string_view(*checked(Read(std::ssize(magic))));
    position_ = 0;
    return peeked_ == magic;
  }

  void copy_to(const File& file) {
    while (!ran_dry_) file.write(std::string_view(*checked(Read(kWindowBytes))));
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    Bytes bytes(std::span(std::string_view(peeked_).substr(0, size)));
    peeked_.erase(0, size);
    // In steps, so that a damaged size takes no more memory than the input has bytes.
    for (bool more = true; more && std::cmp_less(bytes.size(), size);) {
      stream_->wait(run_);
      more = stream_->read(bytes, std::min<size_t>(size - bytes.size(), kWindowBytes));
    }
    ran_dry_ = ran_dry_ || std::cmp_less(bytes.size(), size);
    position_ += static_cast<int64_t>(bytes.size());
    return std::make_shared<BytesBuffer>(std::move(bytes));
  }

  arrow::Result<int64_t> Read(int64_t size, void* into) override {
    const auto bytes = checked(Read(size));
    std::copy_n(bytes->data(), bytes->size(), static_cast<uint8_t*>(into));
    return bytes->size();
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  const Run& run_;
  std::unique_ptr<ByteStream> stream_;
  std::string peeked_;
  int64_t position_ = 0;
  bool ran_dry_ = false;
};

bool is_regular(const FileSet::Member& member) {
  return member.path != "-" && std::filesystem::is_regular_file(member.path);
}

/// One file or stream.
class IpcInput {
 public:
  IpcInput(const FileSet::Member& member, const Run& run) : doing_("cannot read " + member.name + " as Arrow IPC") {
    member.check_unchanged();
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    input_ = std::make_shared<ArrowInput>(member.path, run);
    if (!input_->starts_with(kFileMagic)) {
      stream_ = checked(arrow::ipc::RecordBatchStreamReader::Open(input_, options), doing_);
      return;
    }
    // The file format is read from its end.
    std::optional<File> copy;
    if (!is_regular(member) || compression_of(member.path)) {
      input_->copy_to(copy.emplace(File::create_scratch(run.scratch)));
    }
    const auto file = checked(arrow::io::ReadableFile::Open(copy ? copy->reopening_path() : member.path), doing_);
    file_ = checked(arrow::ipc::RecordBatchFileReader::Open(file, options), doing_);
  }

  std::shared_ptr<arrow::Schema> schema() const { return file_ ? file_->schema() : stream_->schema(); }
  bool ready() const { return file_ || input_->ready(); }

  /// Null at the end.
  std::shared_ptr<arrow::RecordBatch> next() {
    if (stream_) {
      auto batch = checked(stream_->Next(), doing_);
      if (!batch) input_->check_end(doing_);
      return batch;
    }
    return next_ < file_->num_record_batches() ? checked(file_->ReadRecordBatch(next_++), doing_) : nullptr;
  }

 private:
  std::string doing_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  int next_ = 0;
  std::shared_ptr<ArrowInput> input_;
  std::shared_ptr<arrow::RecordBatchReader> stream_;
};

class ArrowReader : public TableSource {
 public:
  ArrowReader(const FileOptions& options, const Types& types, Context& of_node)
      : ArrowReader(FileSet(options, of_node), types, of_node) {}

 private:
  ArrowReader(const FileSet& all, const Types& types, Context& of_node) : TableSource(all, of_node, all.may_block()) {
    for (size_t file = 0; file < files.size(); ++file) {
      auto input = std::make_unique<IpcInput>(files[file], context.run);
      files.add_columns(file, from_arrow(*input->schema()));
      if (file == 0) input_ = std::move(input);
    }
    set_types(files.bind_types(types, files.columns().schema()));
  }

  Window plan_window() override {
    return {[this] { return next_rows(); }};
  }

  std::vector<Piece> next_rows() {
    std::vector<Piece> window;
    for (size_t bytes = 0;
         input_ && bytes < kWindowBytes * context.run.threads && (window.empty() || input_->ready());) {
      if (const auto batch = input_->next()) {
        const Usage used = wanted_of(file_, batch->num_columns());
        window.push_back({wrap(*batch, used, Origins(files[file_].origin + next_row_)), file_});
        next_row_ += batch->num_rows();
        bytes += (batch->num_rows() * 16 + kColumnOverhead) * (batch->num_columns() + 1);
      } else {
        input_ = ++file_ < files.size() ? std::make_unique<IpcInput>(files[file_], context.run) : nullptr;
        next_row_ = 1;
      }
    }
    std::vector<std::pair<Column*, size_t>> unchecked;
    for (Piece& piece : window) {
      for (Column& column : piece.batch.columns) {
        if (!has_no_values(column)) unchecked.emplace_back(&column, piece.file);
      }
    }
    context.run.parallel_for(unchecked.size(), [&](size_t i) {
      const auto [column, file] = unchecked[i];
      const ArrowColumn array = unwrap(*column);
      checked(validate(array), files[file].name + " is damaged");
      *column = from_arrow(array->type).is_text() ? checked_text(import_column(array), files[file].name)
                                                  : import_column(array);
    });
    return window;
  }

  std::unique_ptr<IpcInput> input_;
  size_t file_ = 0;
  Origin next_row_ = 1;
};

}  // namespace

void add_arrow_source(Registry& registry) {
  registry.add<TableFiles<ArrowReader>>("arrow_source", Inputs::none, "Reads an Arrow IPC file or stream.");
}

}  // namespace rowturn
