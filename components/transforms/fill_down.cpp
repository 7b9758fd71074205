#include "components/components.hpp"
#include "core/options/selector.hpp"

namespace rowturn {
namespace {

/// The ordered step only hands each column's last value from batch to batch.
class FillingDown : public Stateful<std::vector<Column>> {
 public:
  FillingDown(std::vector<Picked> columns, const Schema& input)
      : Stateful({.ordered = true}), columns_(std::move(columns)) {
    outputs = {input};

    for (const Picked& picked : columns_) last_.push_back(make_nulls(input[picked.column].type, 1));
  }

  void in_order(Work& work, std::vector<Column>& above) override {
    above = last_;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = work.input.columns[columns_[i].column];
      const Validity valid(column);
      size_t end = has_no_values(column) ? 0 : work.input.rows;
      while (end > 0 && !valid[end - 1]) --end;
      if (end > 0) last_[i] = compact(slice(column, end - 1, 1));
    }
  }

  void complete(Work& work, std::vector<Column>& above) const override {
    std::vector<Column> columns = work.input.columns;
    for (size_t i = 0; i < columns_.size(); ++i) {
      Column& column = columns[columns_[i].column];
      if (has_nulls(column)) column = filled(above[i], column);
    }
    work.emit(std::move(columns));
  }

 private:
  static Column filled(const Column& above, const Column& column) {
    const Mask valid = valid_mask(column);
    Rows sources(valid.size());
    Row source = 0;
    for (size_t row = 0; row < valid.size(); ++row)
      sources[row] = source = std::max(source, valid[row] * static_cast<Row>(row + 1));
    return take(concatenate(std::array{above, column}), sources);
  }

  std::vector<Picked> columns_;
  std::vector<Column> last_;
};

class FillDown : public Component {
 public:
  void declare(Options& options) override { options.required("columns", columns_, "The columns to fill."); }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<FillingDown>(for_option("columns", [&] { return columns_.pick(binding.input()); }),
                                         binding.input());
  }

 private:
  Selector columns_;
};

}  // namespace

void add_fill_down(Registry& registry) {
  registry.add<FillDown>("fill_down", Inputs::one, "Gives each null the last value above it, as merged cells mean.");
}

}  // namespace rowturn
