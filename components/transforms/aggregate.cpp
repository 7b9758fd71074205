#include "components/components.hpp"
#include "components/shared/grouping/layout_builder.hpp"

namespace rowturn {
namespace {

struct AggregatedColumn {
  std::optional<std::string> name;
  Value value;
  std::optional<Aggregate> aggregate;
  std::optional<TypeSpec> as;

  void declare(Options& options) {
    options.optional("name", name, "The column's name. Unset, that of its value.");
    options.required("value", value, R"(What is aggregated. To count rows, count {"const": 1}.)");
    options.optional("aggregate", aggregate,
                     "How the rows of a set combine. With none, a second row is a duplicate_key.");
    options.optional("as", as, "A type that each value is first converted to.");
  }
};

/// A pivot with no pivot key: every row goes to the one slot.
class Aggregation : public Component {
 public:
  void declare(Options& options) override {
    options.optional("keys", keys_,
                     "Rows that share these columns give one row. Unset, every column that is not aggregated.");
    options.optional("columns", columns_, "The aggregated columns.");
    options.optional("input", input_,
                     "Whether the rows of a set stand together: checked (sorted), unchecked (runs), or not.");
    key_options_.declare(options);
  }

  RowScope row_scope() const override { return RowScope::each_set; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    LayoutBuilder builder(binding.input(), key_options_, binding.context);
    const Row slot = builder.add_slots({}, 1)[0];
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::string option = fmt::format("columns[{}]", i);
      binding.attempt(option, [&, &column = columns_[i]] {
        const LayoutBuilder::Recipe& recipe = builder.recipe(column.value, {column.aggregate, column.as});
        builder.add_cell(slot, recipe, column.name.value_or(recipe.measure.value.field.name), option);
      });
    }
    binding.attempt("keys", [&] { keys_ ? builder.add_keys(*keys_) : builder.add_remaining_keys(); });
    if (!binding.empty()) return nullptr;
    builder.check_names(R"(give one a "name")");
    Layout layout = std::move(builder).finish();
    layout.has_set_for_no_rows = layout.key_count == 0;
    return make_grouping(std::move(layout), input_, binding.context);
  }

 private:
  std::optional<Selector> keys_;
  std::vector<AggregatedColumn> columns_;
  InputOrder input_ = InputOrder::unsorted;
  KeyOptions key_options_;
};

}  // namespace

void add_aggregate(Registry& registry) {
  registry.add<Aggregation>("aggregate", Inputs::one, "One row for each set of rows that share their keys.");
}

}  // namespace rowturn
