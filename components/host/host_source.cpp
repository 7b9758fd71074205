#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <thread>

#include "components/arrow/arrow_status.hpp"
#include "components/arrow/interchange.hpp"
#include "components/components.hpp"
#include "components/files/table_source.hpp"
#include "core/io/channel.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

constexpr size_t kCellsAhead = size_t{1} << 19U;

/// The host's reader may block, so it gets a thread of its own, which reads only a little ahead.
class HostReader : public TableSource {
 public:
  HostReader(std::shared_ptr<arrow::RecordBatchReader> reader, const Types& types, Context& of_node)
      : TableSource(FileSet(of_node.node, of_node.run), of_node),
        reader_(std::move(reader)),
        schema_(reader_->schema()) {
    files.add_columns(0, from_arrow(*schema_));
    set_types(types.of(files.columns().schema()));
  }

  void start() override {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      try {
        read_all(stop);
      } catch (...) {
        failure_ = std::current_exception();
      }
      batches_.close();
    });
  }

 private:
  void read_all(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const auto batch = checked(reader_->Next(), "the host's input failed");
      if (!batch) return;
      if (!batch->schema()->Equals(*schema_)) fail("a batch from the host has other columns than its reader's schema");
      batches_.push(batch, (batch->num_rows() + kColumnOverhead) * (batch->num_columns() + 1), stop);
    }
  }

  std::vector<Piece> next_window() override {
    std::vector<Piece> window;
    const Usage used = wanted_of(0, records.size());
    for (const auto& batch : batches_.take(context.run.stop)) {
      window.push_back({wrap(*batch, used, Origins(files[0].origin + next_row_))});
      next_row_ += batch->num_rows();
    }
    context.run.check_stop();
    if (window.empty() && failure_) std::rethrow_exception(failure_);
    return window;
  }

  /// Text in another layout is converted slice by slice, while it is in the cache.
  void process(Work& work) const override {
    for (Column& column : work.notes<Piece>().batch.columns) {
      if (!is_left_out(column)) column = import_column(unwrap(column));
    }
    TableSource::process(work);
  }

  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  Channel<std::shared_ptr<arrow::RecordBatch>> batches_{kCellsAhead};
  std::exception_ptr failure_;
  Origin next_row_ = 1;
  std::jthread thread_;
};

class HostSource : public Component {
 public:
  void declare(Options& options) override {
    options.optional("types", types_, "Column to the type that it is converted to.");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const auto& inputs = binding.context.run.host_inputs;
    const auto found = inputs.find(binding.context.node);
    if (found == inputs.end() || !found->second)
      refuse("only a program that embeds rowturn can give it rows, in the inputs of the run");
    return std::make_unique<HostReader>(found->second, types_, binding.context);
  }

 private:
  Types types_;
};

}  // namespace

void add_host_source(Registry& registry) {
  registry.add<HostSource>("host_source", Inputs::none,
                           "Takes the Arrow batches that the embedding program supplies under this node's id.");
}

}  // namespace rowturn
