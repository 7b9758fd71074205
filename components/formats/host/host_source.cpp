#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "components/components.hpp"
#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "components/shared/files/table_source.hpp"

#include "core/options/types.hpp"

namespace rowturn {
namespace {

/// The host's reader may block.
class HostReader : public TableSource {
 public:
  HostReader(std::shared_ptr<arrow::RecordBatchReader> reader, const Types& types, Context& of_node)
      : TableSource(FileSet(of_node.node, of_node.run), of_node, true),
        reader_(std::move(reader)),
        schema_(reader_->schema()) {
    files.add_columns(0, from_arrow(*schema_));
    set_types(types.of(files.columns().schema()));
  }

 private:
  Window plan_window() override {
    return {[this] { return next_rows(); }};
  }

  std::vector<Piece> next_rows() {
    const auto batch = checked(reader_->Next(), "the host's input failed");
    if (!batch) return {};
    if (!batch->schema()->Equals(*schema_)) fail("a batch from the host has other columns than its reader's schema");
    const Origin first = files[0].origin + std::exchange(next_row_, next_row_ + batch->num_rows());
    return {{wrap(*batch, wanted_of(0, records.size()), Origins(first))}};
  }

  /// Text in another layout is converted slice by slice, while it is in the cache.
  void process(Work& work, Piece& piece) const override {
    for (Column& column : piece.batch.columns) {
      if (!has_no_values(column)) column = import_column(unwrap(column));
    }
    TableSource::process(work, piece);
  }

  std::shared_ptr<arrow::RecordBatchReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;

  Origin next_row_ = 1;
};

class HostSource : public Component {
 public:
  void declare(Options& options) override {
    options.optional("types", types_, "Column to the type that it is converted to.");
  }

  RowScope row_scope() const override { return RowScope::each_row; }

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
