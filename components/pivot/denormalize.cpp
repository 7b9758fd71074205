#include "components/components.hpp"
#include "components/pivot/spreader.hpp"

namespace rowturn {
namespace {

/// A selector or a value.
struct Coordinate {
  std::optional<Selector> selector;
  NamedValue value;
};

void read_option(const Json& json, Coordinate& coordinate, Reading& reading) {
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
    Spreader spreader(std::move(spread), {"value", "measures", R"(give one a "name" ("names" is pivot's))"}, binding);
    binding.attempt("keys", [&] { add_keys(spreader.builder); });
    if (binding.reference) binding.attempt("measures_from", [&] { check_list(*binding.reference, spreader); });
    if (!binding.empty()) return nullptr;
    spreader.check_names();
    if (spread_.columns && !binding.reference) return std::move(spreader).finish();
    return make_discovery(std::move(spreader), binding.reference);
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

  static void check_list(const Schema& list, const Spreader& spreader) {
    if (list.size() != 1) refuse("it must have exactly one column, and has {}", list.size());
    for (const LayoutBuilder::Recipe* recipe : spreader.recipes()) {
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
