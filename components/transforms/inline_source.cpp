#include "components/components.hpp"
#include "components/shared/sql/description.hpp"
#include "core/convert/json_kinds.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

class InlineRows : public Source {
 public:
  InlineRows(Batch texts, const Schema& names, std::vector<TypeSpec> specs)
      : texts_(std::move(texts)), specs_(std::move(specs)) {
    records = names;
    outputs.resize(1);
    description = described::Literals{texts_, specs_};
    for (size_t i = 0; i < specs_.size(); ++i) outputs[0].add(specs_[i].field(names[i].name));
  }

  bool cut(Work& work, ChunkSize size) override {
    work.input = texts_.slice(next_, std::min(size.rows, texts_.rows - next_));
    next_ += work.input.rows;
    return work.input.rows > 0;
  }

  void process(Work& work) const override {
    std::vector<Column> columns;
    for (size_t i = 0; i < specs_.size(); ++i)
      columns.push_back(convert(work.input.columns[i], {}, specs_[i], work.faults, records[i].name));
    work.emit(std::move(columns));
  }

 private:
  Batch texts_;
  std::vector<TypeSpec> specs_;
  size_t next_ = 0;
};

class InlineSource : public Component {
 public:
  void declare(Options& options) override {
    options.required("columns", columns_, "The names of the columns.");
    options.required("rows", rows_, "A list of JSON values for each row.");
    options.optional("types", types_,
                     "Each column's type. Unset, that of its JSON values, or undeclared where that varies.");
  }

  void check() const override {
    if (columns_.empty()) refuse("columns: give at least one");
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (rows_[row].size() != columns_.size())
        refuse("rows[{}]: it has {} values for {} columns", row, rows_[row].size(), columns_.size());
    }
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    Schema names;
    for (const std::string& name : columns_) names.add({name});
    binding.attempt("columns", [&] { names.check_names(); });
    Batch texts{{}, rows_.size(), Origins(binding.context.run.origins.add(binding.context.node) + 1)};
    std::vector<TypeSpec> specs;
    for (const std::optional<TypeSpec>& declared : types_.of(names)) {
      JsonKinds kinds;
      TextBuilder cells;
      for (const std::vector<Json>& row : rows_) {
        const Constant cell = for_option("rows", [&] { return Constant::of(row[specs.size()]); });
        if (has_no_values(cell.column)) {
          cells.add_null();
        } else {
          kinds.add(cell.type.kind, cell.text);
          declared && declared->wants_comma() && cell.type.is_number() ? cells.add_with_comma(cell.text)
                                                                       : cells.add(cell.text);
        }
      }
      texts.columns.push_back(std::move(cells).finish());
      specs.push_back(declared.value_or(TypeSpec{kinds.type()}));
    }
    return std::make_unique<InlineRows>(std::move(texts), names, std::move(specs));
  }

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<Json>> rows_;
  Types types_;
};

}  // namespace

void add_inline_source(Registry& registry) {
  registry.add<InlineSource>("inline_source", Inputs::none, "Rows that are written in the package.");
}

}  // namespace rowturn
