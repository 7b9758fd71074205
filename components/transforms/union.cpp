#include "components/components.hpp"
#include "core/convert/merged_columns.hpp"

namespace rowturn {
namespace {

/// The runtime feeds a node's inputs one after the other, so only the columns are left to line up.
class Union : public Component {
 public:
  void declare(Options& /*options*/) override {}

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    MergedColumns merged;
    for (size_t i = 0; i < binding.inputs.size(); ++i) {
      binding.attempt("from", [&] { merged.add(binding.inputs[i], fmt::format("input {}", i + 1)); });
    }
    auto merging = row_wise(merged.schema(), [merged](Work& work) {
      work.emit(merged.arrange(work.inlet, work.input.columns, work.input.rows));
    });
    merging->description = merged;
    return merging;
  }
};

}  // namespace

void add_union(Registry& registry) {
  registry.add<Union>("union", Inputs::several,
                      "All rows of the first input, then of the next. Columns go by name, and are null where missing.");
}

}  // namespace rowturn
