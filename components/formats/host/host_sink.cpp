#include "components/components.hpp"
#include "components/shared/arrow/interchange.hpp"

namespace rowturn {
namespace {

class HostWriter : public Stateful<std::shared_ptr<arrow::RecordBatch>> {
 public:
  HostWriter(const HostOutput& host, const Schema& input, std::mutex& turn)
      : Stateful({.ordered = true, .pays_per_batch = true}), host_(host), turn_(turn), schema_(to_arrow(input)) {
    outputs = {input};
  }

  void start() override {
    if (host_.on_schema) host_.on_schema(schema_);
  }

  void process(Work& work, std::shared_ptr<arrow::RecordBatch>& batch) const override {
    work.outputs[0] = work.input;
    if (!work.last) batch = export_batch(work.input, schema_, true);
  }

  void in_order(Work& work, std::shared_ptr<arrow::RecordBatch>& batch) override {
    const std::scoped_lock lock(turn_);
    if (!work.last) host_.on_batch(std::move(batch));
  }

 private:
  const HostOutput& host_;
  std::mutex& turn_;
  std::shared_ptr<arrow::Schema> schema_;
};

class HostSink : public Component {
 public:
  void declare(Options& /*options*/) override {}

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const auto& outputs = binding.context.run.host_outputs;
    const auto found = outputs.find(binding.context.node);
    if (found == outputs.end() || !found->second.on_batch)
      refuse("only a program that embeds rowturn can take its rows, in the outputs of the run");
    return std::make_unique<HostWriter>(found->second, binding.input(), binding.context.run.host_turn);
  }
};

}  // namespace

void add_host_sink(Registry& registry) {
  registry.add_sink<HostSink>("host_sink",
                              "Hands Arrow batches to the embedding program, which takes them under this node's id.");
}

}  // namespace rowturn
