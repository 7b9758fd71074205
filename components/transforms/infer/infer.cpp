#include "components/transforms/infer/infer.hpp"

#include "components/transforms/infer/inference.hpp"

namespace rowturn {
namespace {

class Inferring : public Stateful<std::vector<Inference>> {
 public:
  Inferring(Schema input, Context& context)
      : Stateful({.ordered = true, .builds = true}),
        input_(std::move(input)),
        context_(context),
        found_(input_.size()) {}

  void process(Work& work, std::vector<Inference>& found) const override {
    found.resize(input_.size());
    for (size_t i = 0; i < input_.size(); ++i) {
      if (input_[i].to_infer) found[i].add(work.input.columns[i], *input_[i].to_infer);
    }
  }

  void in_order(Work& /*work*/, std::vector<Inference>& found) override {
    for (size_t i = 0; i < input_.size(); ++i) found_[i].add(found[i]);
  }

  std::unique_ptr<Operator> conclude() override {
    Schema output;
    std::vector<std::pair<size_t, TypeSpec>> specs;
    for (const Field& field : input_) {
      if (field.to_infer) {
        const TypeSpec& spec = specs
                                   .emplace_back(output.size(), TypeSpec{found_[output.size()].type(),
                                                                         field.to_infer->format, field.to_infer->marks})
                                   .second;
        context_.log->debug("inferred {} for {}", spec.type.name(), quote(field.name));
      }
      output.add(field.to_infer ? specs.back().second.field(field.name, field.origin) : field);
    }
    output.explain_missing = input_.explain_missing;
    return row_wise(output, [specs, output](Work& work) {
      std::vector<Column> columns = work.input.columns;
      for (const auto& [i, spec] : specs) {
        columns[i] = spec.type.is_null() ? make_nulls(spec.type, work.input.rows)
                                         : convert(columns[i], {}, spec, work.faults, output[i].name);
      }
      work.emit(std::move(columns));
    });
  }

 private:
  Schema input_;
  Context& context_;
  std::vector<Inference> found_;
};

class Infer : public Component {
 public:
  void declare(Options& /*options*/) override {}
  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<Inferring>(binding.input(), binding.context);
  }
};

}  // namespace

std::shared_ptr<const Component> make_infer() { return std::make_shared<Infer>(); }

}  // namespace rowturn
