#include "components/components.hpp"
#include "components/shared/expression/value.hpp"

namespace rowturn {
namespace {

/// Takes from `left` the rows that meet the condition. Only those that are left can be at fault.
Mask take_case(const BoundValue& condition, Mask& left, Work& work) {
  const Column verdicts = condition.evaluate(work.input, work.faults, left);
  const Validity known(verdicts);
  for (size_t row = 0; !known.all() && row < left.size(); ++row) {
    if (left[row] == 0 || known[row] || work.faults.has(row)) continue;
    work.faults.add(row, Code::expression, condition.fault_column, [&] {
      return fmt::format("the condition {} is null; see ISNULL and REPLACENULL", condition.field.name);
    });
  }
  work.faults.clear_removed(left);
  Mask taken = true_rows(verdicts);
  std::ranges::transform(taken, left, taken.begin(), std::bit_and());
  std::ranges::transform(left, taken, left.begin(), std::bit_xor());
  return taken;
}

class Split : public Component {
 public:
  void declare(Options& options) override {
    options.required("cases", cases_, "Output name to condition. The first that is true takes the row.");
  }

  std::vector<std::string> named_outputs() const override {
    std::vector<std::string> names;
    for (const auto& entry : cases_) names.push_back(entry.first);
    return names;
  }

  void check() const override {
    for (const auto& entry : cases_) {
      if (entry.first.empty() || entry.first == "error")
        refuse("cases: an output cannot be called {}", quote(entry.first));
    }
  }

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    std::vector<BoundValue> conditions;
    for (const auto& entry : cases_) {
      binding.attempt("cases." + entry.first, [&] {
        conditions.push_back(BoundValue::of_condition(entry.second.text, binding.input(), binding.context.run));
      });
    }
    auto split = row_wise(binding.input(), [conditions](Work& work) {
      Mask left(work.input.rows, 1);
      for (size_t i = 0; i < conditions.size(); ++i)
        work.outputs[i + 1] = work.input.where(take_case(conditions[i], left, work));
      work.outputs[0] = work.input.where(left);
    });
    split->outputs.resize(cases_.size() + 1, binding.input());
    return split;
  }

 private:
  Named<Verbatim> cases_;
};

}  // namespace

void add_split(Registry& registry) {
  registry.add<Split>("split", Inputs::one,
                      "Sends each row to the output of the first condition that it meets, or else to the regular one.");
}

}  // namespace rowturn
