#include "components/transforms/pivot/pivot_binder.hpp"

namespace rowturn {
namespace {

class Discovery : public Stateful<Batch> {
 public:
  Discovery(PivotBinder binder, const std::optional<Schema>& reference)
      : Stateful({.ordered = true, .builds = true}),
        binder_(std::move(binder)),
        reference_(reference ? std::optional((*reference)[0]) : std::nullopt) {}

  void narrow(const Usage& /*output*/, Usage& input) const override { binder_.builder.narrow(input); }

  /// Leaves the ordered step only the batch's distinct keys.
  void process(Work& work, Batch& distinct) const override {
    if (work.last) return;
    const Batch keys = reference_ ? names_in(work.input) : keys_in(work);
    Rows firsts;
    KeyIndex().insert(hashed(keys), row_range(0, keys.rows), firsts);
    distinct = keys.take(firsts);
  }

  void in_order(Work& /*work*/, Batch& keys) override {
    if (keys.rows == 0) return;
    Rows new_rows;
    seen_.insert(hashed(keys), row_range(0, keys.rows), new_rows);
    if (new_rows.empty()) return;
    found_.push_back(keys.take(new_rows).compact());
    if (const auto& near = binder_.builder.near_slots()) near->add(found_.back());
    if (seen_.size() * binder_.recipes().size() > binder_.options().max_columns) {
      fail("the data gives more than {} ({}) columns; check {}, or raise the limit", Diagnostic::bare("max_columns"),
           binder_.options().max_columns, Setting{"on"});
    }
  }

  std::unique_ptr<Operator> conclude() override {
    if (!found_.empty()) {
      const Batch keys = Batch::concatenate(found_);
      binder_.add_found(binder_.options().order == ColumnOrder::sorted ? sorted(keys) : keys);
    }
    try {
      binder_.check_names();
    } catch (const PackageError& error) {
      fail("{}", error.diagnostic());  // the data is at fault, not the package
    }
    return std::move(binder_).finish(found_.empty(), !reference_);
  }

 private:
  HashedKeys hashed(const Batch& keys) const {
    return HashedKeys(identify_keys(binder_.builder.on_parts(keys), keys.rows));
  }

  Batch sorted(const Batch& keys) const {
    const Column encoded = encode_keys(binder_.builder.on_parts(keys), keys.rows);
    const Texts texts(encoded);
    Rows order = row_range(0, keys.rows);
    std::ranges::sort(order, {}, [&](Row row) { return texts[row]; });
    return keys.take(order);
  }

  /// A faulty row adds no column. Its faults are reported later, when it is pivoted.
  Batch keys_in(Work& work) const {
    Batch keys = work.input.with({});
    for (const BoundValue& key : binder_.builder.keys()) {
      if (key.can_fail()) key.evaluate(work.input, work.faults);
    }
    for (const BoundValue& on : binder_.builder.on()) keys.columns.push_back(on.evaluate(work.input, work.faults));
    for (const LayoutBuilder::Recipe* recipe : binder_.recipes()) {
      const Measure& measure = recipe->measure;
      if (!measure.can_fail()) continue;
      const Column values = measure.value.evaluate(work.input, work.faults);
      if (measure.as) convert(values, measure.value.field.type, *measure.as, work.faults, {});
    }
    return work.faults.survivors(std::move(keys));
  }

  Batch names_in(const Batch& list) const try {
    const Batch named = list.take(rows_where(valid_mask(list.columns[0])));
    const Type& type = binder_.builder.on()[0].field.type;
    return named.with({widen(named.columns[0], reference_.value_or(Field()).type, type.is_text() ? Type() : type)});
  } catch (const RunError& error) {
    throw error.reworded(diagnose("measures_from: {}", error.diagnostic));
  }

  PivotBinder binder_;
  std::optional<Field> reference_;
  KeyIndex seen_;
  std::vector<Batch> found_;
};

}  // namespace

std::unique_ptr<Operator> make_discovery(PivotBinder binder, const std::optional<Schema>& reference) {
  return std::make_unique<Discovery>(std::move(binder), reference);
}

}  // namespace rowturn
