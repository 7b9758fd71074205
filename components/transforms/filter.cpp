#include "components/components.hpp"
#include "components/shared/expression/value.hpp"
#include "components/shared/sql/description.hpp"

namespace rowturn {
namespace {

class Filter : public Component {
 public:
  void declare(Options& options) override { options.required("where", where_, "The condition that a row must meet."); }

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const BoundValue condition = for_option(
        "where", [&] { return BoundValue::of_condition(where_.text, binding.input(), binding.context.run); });
    auto filter = row_wise(binding.input(), [condition](Work& work) {
      Mask passes = true_rows(condition.evaluate(work.input, work.faults));
      work.faults.clear_removed(passes);
      work.outputs[0] = work.input.where(passes);
      work.dropped = work.input.rows - work.outputs[0].rows - work.faults.removed();
    });
    filter->reads = condition.reads;
    filter->description = described::Filter{condition};
    return filter;
  }

 private:
  Verbatim where_;
};

}  // namespace

void add_filter(Registry& registry) {
  registry.add<Filter>("filter", Inputs::one, "Keeps the rows for which a condition is true, and counts the others.");
}

}  // namespace rowturn
