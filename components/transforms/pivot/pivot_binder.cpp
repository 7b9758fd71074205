#include "components/transforms/pivot/pivot_binder.hpp"

#include <fmt/ranges.h>

#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"

namespace rowturn {

void SpreadValue::declare(Options& options) {
  NamedValue::declare(options);
  cell.declare(options);
}

void ListedColumn::declare(Options& options) {
  options.optional("when", when, "The pivot key of its rows: a list for several `on`. Unset, its name.");
  options.optional("name", name, "The column's name.");
  options.optional("value", value, "What it takes from those rows.");
  cell.declare(options);
  options.shorthand("when");
}

void ListedColumn::check() const {
  if (!when && !name) refuse(R"(give "when", "name" or both)");
}

std::span<const std::string_view> choices(ColumnOrder) {
  static constexpr auto kNames = std::to_array<std::string_view>({"seen", "sorted"});
  return kNames;
}

void SpreadOptions::declare_shared(Options& options) {
  cell.declare(options);
  options.optional("order", order, "The order of discovered columns.");
  options.optional("max_columns", max_columns, "The most columns that may be discovered.");
  options.optional("input", input,
                   "Whether the rows of a set stand together: checked (sorted), unchecked (runs), or not.");
  keys.declare(options);
}

PivotBinder::PivotBinder(SpreadOptions options, Wording wording, Binding& binding)
    : builder(binding.input(), options.keys, binding.context),
      options_(std::move(options)),
      wording_(wording),
      context_(binding.context) {
  for (const NamedValue& value : options_.on) binding.attempt("on", [&] { builder.add_on(value); });
  const bool discovers = !options_.columns || binding.reference;
  for (const SpreadValue& value : options_.values) {
    binding.attempt(wording.values, [&] {
      value_names_.push_back(builder.bind(value).field.name);
      if (discovers) recipes_.push_back(&builder.recipe(value, value.cell.over(options_.cell)));
    });
  }
  if (!binding.empty()) return;
  if (options_.names.empty()) options_.names = options_.values.size() > 1 ? "{on}_{value}" : "{on}";
  if (!binding.attempt("names", [&] { name_for(std::vector<std::string>(options_.on.size()), {}); })) return;
  for (size_t i = 0; options_.columns && i < options_.columns->size(); ++i) {
    // A fault in a default would be repeated for every column.
    if (!binding.attempt(fmt::format("{}[{}]", wording.columns, i), [&] { add_listed((*options_.columns)[i]); }) &&
        builder.slots() > 0 && !(*options_.columns)[i].value && (*options_.columns)[i].cell == CellOptions()) {
      break;
    }
  }
}

std::string PivotBinder::name_for(std::span<const std::string> key, std::string_view value) const {
  std::string name;
  std::string_view rest = options_.names;
  for (size_t open = 0; (open = rest.find('{')) != std::string_view::npos;) {
    const size_t close = rest.find('}', open);
    const std::string_view field = rest.substr(open + 1, close - open - 1);
    name += rest.substr(0, open);
    const auto is_named = [&](const BoundValue& on) { return fold_case(field) == "on." + fold_case(on.field.name); };
    if (close != std::string_view::npos && field == "on") {
      name += fmt::to_string(fmt::join(key, "_"));
    } else if (close != std::string_view::npos && field == "value") {
      name += value;
    } else if (const auto on = std::ranges::find_if(builder.on(), is_named);
               close != std::string_view::npos && on != builder.on().end()) {
      name += key[on - builder.on().begin()];
    } else {
      refuse("{} is none of {{on}}, {{value}} and {{on.COLUMN}} for a column in \"on\"",
             quote(rest.substr(open, field.size() + 2)));
    }
    rest.remove_prefix(close + 1);
  }
  return name += rest;
}

void PivotBinder::add_listed(const ListedColumn& column) {
  const Json when = column.when.value_or(Json(column.name.value_or("")));
  const Json parts = when.is_array() ? when : Json::array({when});
  if (parts.size() != builder.on().size())
    refuse("the pivot key needs one value for each of \"on\", {} in all", builder.on().size());
  std::vector<Column> key;
  std::vector<std::string> spelt;
  for (const Json& part : parts) {
    const Constant constant = Constant::of(part);
    const Type& type = builder.on()[key.size()].field.type;
    key.push_back(constant.as({type.is_text() ? Type() : type}));
    spelt.push_back(constant.text);
  }
  const Row slot = builder.add_slots(key, 1)[0];
  const auto add = [&](const Value& value, const CellOptions& defaults, std::string_view value_name) {
    builder.add_cell(slot, builder.recipe(value, column.cell.over(defaults)),
                     column.name ? *column.name : name_for(spelt, value_name), "the listed key " + when.dump());
  };
  if (column.value) {
    // A value that is also in `values` keeps the options that it has there.
    const auto same = std::ranges::find_if(options_.values, [&](const Value& value) { return value == *column.value; });
    return add(*column.value, same == options_.values.end() ? options_.cell : same->cell.over(options_.cell),
               builder.bind({*column.value}).field.name);
  }
  if (options_.values.empty() || (options_.values.size() > 1 && column.name)) {
    refuse(R"(give this column a "value", or the node exactly one of "{}")", wording_.values);
  }
  for (size_t i = 0; i < options_.values.size(); ++i)
    add(options_.values[i], options_.values[i].cell.over(options_.cell), value_names_[i]);
}

void PivotBinder::add_found(const Batch& keys) {
  const auto listed = static_cast<Row>(builder.slots());
  const Rows slots = builder.add_slots(keys.columns, keys.rows);
  std::vector<std::string> spelt(keys.columns.size());
  for (size_t row = 0; row < keys.rows; ++row) {
    if (slots[row] < listed) continue;
    for (size_t i = 0; i < spelt.size(); ++i)
      spelt[i] = text_at(keys.columns[i], builder.on()[i].field.type, row).value_or("null");
    const std::string origin = fmt::format("the key {} ({})", quote(fmt::to_string(fmt::join(spelt, ", "))),
                                           context_.run.origins.describe(keys.origins[row]));
    for (size_t i = 0; i < recipes_.size(); ++i)
      builder.add_cell(slots[row], *recipes_[i], name_for(spelt, value_names_[i]), origin);
  }
}

std::unique_ptr<Operator> PivotBinder::finish(bool found_nothing, bool found_in_input) && {
  std::vector<Measure> discovering;
  for (const LayoutBuilder::Recipe* recipe : recipes_) {
    if (found_in_input && recipe->measure.can_fail()) discovering.push_back(recipe->measure.blank());
  }
  Layout layout = std::move(builder).finish();
  layout.discovering = std::move(discovering);
  layout.output.found_nothing = found_nothing;
  return make_grouping(std::move(layout), options_.input, context_);
}

}  // namespace rowturn
