#include <arrow/ipc/writer.h>
#include <arrow/type.h>

#include "components/components.hpp"
#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "components/shared/arrow/sink_stream.hpp"

namespace rowturn {
namespace {

class ArrowWriter : public Stateful<std::shared_ptr<arrow::RecordBatch>> {
 public:
  ArrowWriter(const OutputPath& path, Binding& binding)
      : Stateful(SinkFile::traits_for(path)), path_(path), context_(binding.context) {
    outputs = {binding.input()};

    // A file has one dictionary for each column, which a stream of batches cannot know beforehand.
    Schema plain = binding.input();
    for (size_t i = 0; i < plain.size(); ++i) {
      if (plain[i].type.is_text() && to_arrow(plain[i].type)->id() == arrow::Type::DICTIONARY) {
        plain.set_type(i, {Kind::string});
      }
    }
    schema_ = to_arrow(plain);
  }

  void start() override {
    file_ = std::make_unique<SinkFile>(path_, context_);
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.use_threads = false;
    const bool as_stream = (file_->streams() && !path_.at_once) || path_.text.ends_with(".arrows");
    writer_ = checked(as_stream ? arrow::ipc::MakeStreamWriter(std::make_shared<SinkStream>(*file_), schema_, options)
                                : arrow::ipc::MakeFileWriter(std::make_shared<SinkStream>(*file_), schema_, options));
  }

  void process(Work& work, std::shared_ptr<arrow::RecordBatch>& batch) const override {
    work.outputs[0] = work.input;
    if (!work.last) batch = export_batch(work.input, schema_);
  }

  void in_order(Work& work, std::shared_ptr<arrow::RecordBatch>& batch) override {
    checked(work.last ? writer_->Close() : writer_->WriteRecordBatch(*batch));
    work.last ? file_->finish() : file_->flush();
  }

 private:
  const OutputPath& path_;
  Context& context_;
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<SinkFile> file_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

class ArrowSink : public Component {
 public:
  void declare(Options& options) override {
    options.required("path", path_,
                     "The file. Standard output (-), a pipe or a name that ends in .arrows gets the stream format.");
  }
  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<ArrowWriter>(path_, binding);
  }

 private:
  OutputPath path_;
};

}  // namespace

void add_arrow_sink(Registry& registry) {
  registry.add_sink<ArrowSink>("arrow_sink", "Writes an Arrow IPC file or stream.");
}

}  // namespace rowturn
