#include "components/shared/grouping/layout_builder.hpp"

namespace rowturn {

namespace {

std::vector<Field> fields_of(std::span<const BoundValue> values) {
  std::vector<Field> fields;
  for (const BoundValue& value : values) fields.push_back(value.field);
  return fields;
}

}  // namespace

void CellOptions::declare(Options& options) {
  options.optional("aggregate", aggregate,
                   "How the rows of one cell combine. With none, a second row is a duplicate_key.");
  options.optional("as", as, "A type that each value is first converted to.");
  options.optional("fill", fill, "The value of a cell that no row reached. Unset, null, or 0 for a count.");
}

CellOptions CellOptions::over(const CellOptions& defaults) const {
  return {aggregate ? aggregate : defaults.aggregate, as ? as : defaults.as, fill ? fill : defaults.fill};
}

LayoutBuilder::LayoutBuilder(Schema input, const KeyOptions& keys, Context& context)
    : input_(std::move(input)), context_(context), watches_keys_(!keys.settled()), has_role_(input_.size()) {
  layout_.folding = keys.folding();
}

BoundValue LayoutBuilder::bind(const NamedValue& value) {
  BoundValue bound = value.bind(input_, context_.run);
  bound.mark_read(has_role_);
  return bound;
}

void LayoutBuilder::add_on(const NamedValue& value) {
  BoundValue& on = layout_.on.emplace_back(bind(value));
  if (on.field.type.is_null()) on.widen_nulls({});  // so that any key can be listed
}

std::vector<size_t> LayoutBuilder::columns_with_roles() const {
  std::vector<size_t> columns;
  for (size_t column = 0; column < has_role_.size(); ++column) {
    if (has_role_[column]) columns.push_back(column);
  }
  return columns;
}

void LayoutBuilder::add_picked(const Selector& selector, bool spare_roles, std::vector<BoundValue>& values) {
  for (Picked& picked : selector.pick(input_, spare_roles ? columns_with_roles() : std::vector<size_t>())) {
    values.push_back(BoundValue::of_column(input_, picked.column, std::move(picked.name)));
    has_role_[picked.column] = true;
  }
}

void LayoutBuilder::add_remaining_keys() {
  for (Picked& picked : all_but(input_, columns_with_roles()))
    keys_.push_back(BoundValue::of_column(input_, picked.column, std::move(picked.name)));
  has_role_.assign(has_role_.size(), true);
}

const LayoutBuilder::Recipe& LayoutBuilder::recipe(const Value& value, const CellOptions& options) {
  const auto known = std::ranges::find_if(
      recipes_, [&](const Recipe& other) { return other.value == value && other.options == options; });
  if (known != recipes_.end()) return *known;
  if (options.as && (options.as->infer || options.as->type.kind == Kind::undeclared))
    refuse(R"("as" needs a type; "infer" is for "types")");

  Measure measure{bind({value}), options.as, options.aggregate.value_or(Aggregate::none)};
  if (options.fill && !options.as && measure.value.field.type.is_null()) {
    measure.value.widen_nulls(for_option("fill", [&] { return Constant::of(*options.fill).type; }));
  }
  measure.types = aggregate_types(measure.aggregate,
                                  {measure.value.field.name, options.as ? options.as->type : measure.value.field.type});
  if (options.fill) {
    measure.fill = for_option("fill", [&] { return Constant::of(*options.fill).as({measure.types.output}); });
  }
  return recipes_.emplace_back(value, options, std::move(measure));
}

Rows LayoutBuilder::add_slots(const std::vector<Column>& keys, size_t count) {
  Rows new_rows;
  Rows slots =
      layout_.slots.insert(HashedKeys(identify_keys(layout_.on_parts(keys), count)), row_range(0, count), new_rows);
  if (count == 1 && !new_rows.empty()) layout_.listed_keys.push_back(keys);
  layout_.exclusive.resize(layout_.slots.size(), 0);
  return slots;
}

void LayoutBuilder::add_cell(Row slot, const Recipe& recipe, std::string name, std::string origin) {
  // A measure has one cell in a slot; a second cell of the same recipe starts another measure.
  size_t index = 0;
  for (; index < layout_.measures.size(); ++index) {
    const Rows& positions = layout_.measures[index].position_of_slot;
    if (recipe_of_measure_[index] == &recipe &&
        (std::cmp_less_equal(positions.size(), slot) || positions[slot] == kNoRow))
      break;
  }
  if (index == layout_.measures.size()) {
    layout_.measures.push_back(recipe.measure.blank());
    recipe_of_measure_.push_back(&recipe);
  }
  Measure& measure = layout_.measures[index];
  measure.position_of_slot.resize(slots(), kNoRow);
  measure.position_of_slot[slot] = static_cast<Row>(measure.width);
  layout_.cells.push_back({index, measure.width++});
  if (measure.aggregate == Aggregate::none) layout_.exclusive[slot] = 1;
  cell_fields_.push_back({std::move(name), measure.types.output});
  cell_origins_.push_back(std::move(origin));
}

void LayoutBuilder::check_names(const Diagnostic& advice) const {
  std::unordered_map<std::string_view, std::string> seen;
  const auto check = [&](const std::string& name, const std::string& origin) {
    if (name.empty()) refuse("{} would give a column with an empty name; {}", origin, advice);
    const auto [first, added] = seen.emplace(name, origin);
    if (!added)
      refuse("two output columns would be called {}: {} and {}; {}", quote(name), first->second, origin, advice);
  };
  for (const BoundValue& key : keys_)
    check(key.field.name, key.constant ? "the constant key " + quote(key.constant->text) : "a key");
  for (const BoundValue& passed : passed_) check(passed.field.name, "a passed column");
  for (size_t cell = 0; cell < cell_fields_.size(); ++cell) check(cell_fields_[cell].name, cell_origins_[cell]);
}

const std::shared_ptr<NearKeys>& LayoutBuilder::near_slots() {
  std::shared_ptr<NearKeys>& near = layout_.near_slots;
  if (near || !watches_keys_) return near;
  near = NearKeys::make(fields_of(layout_.on), context_);
  for (const std::vector<Column>& key : layout_.listed_keys) {
    if (near) near->add({key, 1}, true);
  }
  return near;
}

Layout LayoutBuilder::finish() && {
  near_slots();
  if (watches_keys_) layout_.near_sets = NearKeys::make(fields_of(keys_), context_);
  layout_.key_count = keys_.size();
  layout_.heads = std::move(keys_);
  std::ranges::move(passed_, std::back_inserter(layout_.heads));
  for (const BoundValue& head : layout_.heads) layout_.output.add(head.field);
  for (Field& field : cell_fields_) layout_.output.add(std::move(field));
  for (Measure& measure : layout_.measures) measure.position_of_slot.resize(slots(), kNoRow);
  return std::move(layout_);
}

}  // namespace rowturn
