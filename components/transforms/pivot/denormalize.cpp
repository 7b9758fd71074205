#include "components/components.hpp"
#include "components/transforms/pivot/pivot_binder.hpp"

namespace rowturn {
namespace {

/// A selector or a value.
struct Coordinate {
  std::optional<Selector> selector;
  NamedValue value;
};

void read_option(const Json& json, Coordinate& coordinate, OptionContext& reading) {
  const bool is_value = json.is_object() && (json.contains("column") || json.contains("const") ||
                                             json.contains("expr") || json.contains("name"));
  is_value ? read_option(json, coordinate.value, reading) : read_option(json, coordinate.selector, reading);
}

Json option_schema(Of<Coordinate>) {
  return {{"anyOf", {option_schema(Of<Selector>()), option_schema(Of<NamedValue>())}}};
}

class Denormalize : public Component {
 public:
  Denormalize() { spread_.input = InputOrder::unsorted; }

  void declare(Options& options) override {
    options.optional("keys", keys_,
                     "The coordinates: selectors, and values with an optional name. Unset, all other columns.");
    options.required("on", on_, "The column with the measure's name.");
    options.required("value", value_, "The column with the measure's value.");
    options.optional("measures", spread_.columns, "The output columns, as pivot's columns.");
    options.optional("measures_from", measures_from_, "An output with one column, which names further measures.");
    spread_.declare_shared(options);
  }

  RowScope row_scope() const override { return RowScope::each_set; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    SpreadOptions spread = spread_;
    spread.on = {{on_}};
    spread.values = {{{value_}}};
    PivotBinder binder(std::move(spread), {"value", "measures", R"(give one a "name" ("names" is pivot's))"}, binding);
    binding.attempt("keys", [&] { add_keys(binder.builder); });
    if (binding.reference) binding.attempt("measures_from", [&] { check_list(*binding.reference, binder); });
    if (!binding.empty()) return nullptr;
    binder.check_names();
    if (spread_.columns && !binding.reference) return std::move(binder).finish();
    return make_discovery(std::move(binder), binding.reference);
  }

 private:
  void add_keys(LayoutBuilder& builder) const {
    if (!keys_) return builder.add_remaining_keys();
    Problems problems;
    for (const Coordinate& key : *keys_) {
      problems.attempt({}, [&] { key.selector ? builder.add_keys(*key.selector, true) : builder.add_key(key.value); });
    }
    problems.raise();
  }

  static void check_list(const Schema& list, const PivotBinder& binder) {
    if (list.size() != 1) refuse("it must have exactly one column, and has {}", list.size());
    for (const LayoutBuilder::Recipe* recipe : binder.recipes()) {
      const Type& type = recipe->measure.types.output;
      if (!type.native().is_number())
        refuse(R"(its measures must be numbers, and would be {}; set {}, such as to "float64")", type.name(),
               Setting{"as"});
    }
  }

  std::optional<std::vector<Coordinate>> keys_;
  Value on_;
  Value value_;
  std::optional<Reference> measures_from_;
  SpreadOptions spread_;
};

}  // namespace

void add_denormalize(Registry& registry) {
  registry.add<Denormalize>("denormalize", Inputs::one,
                            "Measures to columns: pivot in Jedox's terms, for input in any order.");
}

}  // namespace rowturn
