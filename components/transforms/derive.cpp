#include "components/components.hpp"
#include "components/shared/expression/value.hpp"
#include "components/shared/sql/description.hpp"

namespace rowturn {
namespace {

class Derive : public Component {
 public:
  void declare(Options& options) override {
    options.required("columns", columns_,
                     "Name to expression. A new column goes last; a known one is replaced in place.");
  }

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const Schema& input = binding.input();
    std::vector<Field> fields = input.fields();
    std::vector<std::pair<size_t, BoundValue>> made;
    for (const auto& entry : columns_) {
      binding.attempt("columns." + entry.first, [&] {
        BoundValue value = BoundValue::of_expression(entry.second.text, input, binding.context.run);
        value.fault_column = entry.first;
        const size_t place = input.find(entry.first).value_or(fields.size());
        if (std::ranges::count(made, place, &std::pair<size_t, BoundValue>::first) > 0) {
          refuse("another expression already replaces {}", quote(input[place].name));
        }
        fields.resize(std::max(fields.size(), place + 1));
        fields[place] = {entry.first, value.field.type};
        made.emplace_back(place, std::move(value));
      });
    }
    const Schema output(std::move(fields));
    binding.attempt("columns", [&] { output.check_names(); });

    auto derivation = row_wise(output, [made, width = output.size()](Work& work) {
      std::vector<Column> columns = work.input.columns;
      columns.resize(width);
      for (const auto& [place, value] : made) columns[place] = value.evaluate(work.input, work.faults);
      work.emit(std::move(columns));
    });
    auto& reads = derivation->reads.emplace();
    for (const auto& entry : made) reads.insert(reads.end(), entry.second.reads.begin(), entry.second.reads.end());
    described::Projection projection;
    for (size_t i = 0; i < input.size(); ++i) projection.items.push_back({BoundValue::of_column(input, i, {})});
    projection.items.resize(output.size());
    for (const auto& [place, value] : made) projection.items[place] = {value};
    derivation->description = std::move(projection);
    return derivation;
  }

 private:
  Named<Verbatim> columns_;
};

}  // namespace

void add_derive(Registry& registry) {
  registry.add<Derive>("derive", Inputs::one, "Makes columns from expressions, each of which sees the input row.");
}

}  // namespace rowturn
