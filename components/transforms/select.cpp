#include <set>

#include "components/components.hpp"
#include "components/shared/sql/description.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

class Selection : public Operator {
 public:
  Selection(std::vector<Picked> picked, std::vector<std::optional<TypeSpec>> specs, Schema input)
      : picked_(std::move(picked)), specs_(std::move(specs)), input_(std::move(input)) {}

  void narrow(const Usage& output, Usage& input) const override {
    input.assign(input.size(), false);
    for (size_t i = 0; i < picked_.size(); ++i) input[picked_[i].column] = output[i] || specs_[i];
  }

  void process(Work& work) const override {
    std::vector<Column> columns;
    for (size_t i = 0; i < picked_.size(); ++i) {
      const Column& column = work.input.columns[picked_[i].column];
      const Field& field = input_[picked_[i].column];
      columns.push_back(specs_[i] ? convert(column, field.type, *specs_[i], work.faults, field.name) : column);
    }
    work.emit(std::move(columns));
  }

 private:
  std::vector<Picked> picked_;
  std::vector<std::optional<TypeSpec>> specs_;
  Schema input_;
};

class Select : public Component {
 public:
  void declare(Options& options) override {
    options.optional("columns", columns_, "The columns to keep, in this order. Unset, all.");
    options.optional("types", types_, "Column to the type that it is converted to.");
    options.optional("rename", rename_, "Old name to new name.");
  }

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const Schema& input = binding.input();
    std::vector<Picked> picked =
        for_option("columns", [&] { return columns_ ? columns_->pick(input) : all_but(input, {}); });
    Schema kept;
    kept.found_nothing = input.found_nothing;
    for (const Picked& column : picked) kept.add({column.name, input[column.column].type, input[column.column].origin});

    std::vector<Field> fields = kept.fields();
    std::set<size_t> renamed;
    for (const auto& entry : rename_) {
      binding.attempt("rename", [&] {
        const size_t column = kept.column(entry.first);
        if (!renamed.insert(column).second) refuse("it names the column {} twice", quote(kept[column].name));
        fields[column].name = entry.second;
      });
    }
    std::vector<std::optional<TypeSpec>> specs = types_.of(kept);
    described::Projection projection;
    for (size_t i = 0; i < fields.size(); ++i) {
      projection.items.push_back({BoundValue::of_column(input, picked[i].column, {}), specs[i]});
      if (specs[i]) fields[i] = specs[i]->reading(fields[i].type).field(fields[i].name, fields[i].origin);
    }
    auto selection = std::make_unique<Selection>(std::move(picked), std::move(specs), input);
    selection->outputs = {Schema(std::move(fields))};
    selection->outputs[0].found_nothing = input.found_nothing;
    selection->description = std::move(projection);
    binding.attempt("rename", [&] { selection->outputs[0].check_names(); });
    return selection;
  }

 private:
  std::optional<Selector> columns_;
  Types types_;
  Named<std::string> rename_;
};

}  // namespace

void add_select(Registry& registry) {
  registry.add<Select>("select", Inputs::one, "Picks, converts and renames columns, in that order.");
}

}  // namespace rowturn
