#include "components/components.hpp"
#include "components/transforms/pivot/pivot_binder.hpp"

namespace rowturn {
namespace {

class Pivot : public Component {
 public:
  void declare(Options& options) override {
    options.optional("keys", keys_,
                     "The set key: rows that share it give one row. Unset, every column with no other role.");
    options.optional("pass", pass_, "Columns that are copied from each set's first row.");
    options.required("on", spread_.on, "The values that pick the output column.");
    options.optional("values", spread_.values, "The values to spread.");
    options.optional("columns", spread_.columns, "The output columns. Unset, they are discovered from the data.");
    options.optional("names", spread_.names, "A template for column names, with {on}, {on.COLUMN} and {value}.");
    spread_.declare_shared(options);
  }

  void check() const override {
    if (spread_.on.empty()) refuse("on: give at least one value");
    if (spread_.values.empty() && !spread_.columns)
      refuse("values: is required unless each of {} has a {}", Setting{"columns"}, Setting{"value"});
  }

  RowScope row_scope() const override { return RowScope::each_set; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    PivotBinder binder(
        spread_, {"values", "columns", diagnose("change {} or {}", Setting{"names"}, Setting{"columns"})}, binding);
    if (pass_) binding.attempt("pass", [&] { binder.builder.add_passed(*pass_); });
    binding.attempt("keys", [&] { keys_ ? binder.builder.add_keys(*keys_) : binder.builder.add_remaining_keys(); });
    if (!binding.empty()) return nullptr;
    binder.check_names();
    return spread_.columns ? std::move(binder).finish() : make_discovery(std::move(binder));
  }

 private:
  std::optional<Selector> keys_;
  std::optional<Selector> pass_;
  SpreadOptions spread_;
};

}  // namespace

void add_pivot(Registry& registry) {
  registry.add<Pivot>("pivot", Inputs::one, "Long to wide: each set of rows becomes one row.");
}

}  // namespace rowturn
