#include "components/arrow/interchange.hpp"
#include "components/components.hpp"

namespace rowturn {
namespace {

class HostWriter : public Operator {
 public:
  HostWriter(const HostOutput& host, const Schema& input) : host_(host), schema_(to_arrow(input)) {
    outputs = {input};
    lanes = 1;
  }

  void start() override {
    if (host_.on_schema) host_.on_schema(schema_);
  }

  void process(Work& work) const override {
    work.outputs[0] = work.input;
    if (!work.last) work.notes<std::shared_ptr<arrow::RecordBatch>>() = export_batch(work.input, schema_, true);
  }

  void in_order(Work& work, size_t /*lane*/) override {
    if (!work.last) host_.on_batch(std::move(work.notes<std::shared_ptr<arrow::RecordBatch>>()));
  }

 private:
  const HostOutput& host_;
  std::shared_ptr<arrow::Schema> schema_;
};

class HostSink : public Component {
 public:
  void declare(Options& /*options*/) override {}

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const auto& outputs = binding.context.run.host_outputs;
    const auto found = outputs.find(binding.context.node);
    if (found == outputs.end() || !found->second.on_batch)
      refuse("only a program that embeds rowturn can take its rows, in the outputs of the run");
    return std::make_unique<HostWriter>(found->second, binding.input());
  }
};

}  // namespace

void add_host_sink(Registry& registry) {
  registry.add<HostSink>("host_sink", Inputs::one,
                         "Hands Arrow batches to the embedding program, which takes them under this node's id.");
}

}  // namespace rowturn
