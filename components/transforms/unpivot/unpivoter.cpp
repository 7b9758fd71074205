// Each new column is its entries laid end to end, taken in the order row by row, then group by group.

#include "components/transforms/unpivot/description.hpp"
#include "components/transforms/unpivot/groups.hpp"

namespace rowturn {
namespace {

std::string shown(const BoundValue& entry) {
  return entry.constant ? "the constant " + quote(entry.constant->text) : quote(entry.field.name);
}

bool is_small_constant(const BoundValue& entry) {
  return entry.constant && entry.field.type.is_number() && float_keeps(entry.constant->text, {.decimal = '.'});
}

/// The type in which a column's entries meet. Constants adapt to the columns where they do not meet them.
Type common_type(const NewColumn& column) {
  const auto fits_a_float = [](const auto& entry) {
    return !entry || is_small_constant(*entry) || (entry->constant && has_no_values(entry->constant->column));
  };
  const auto is_float = [](const auto& entry) { return entry && entry->field.type.kind == Kind::float64; };
  if (std::ranges::all_of(column.entries, fits_a_float) && std::ranges::any_of(column.entries, is_float))
    return {Kind::float64};

  std::optional<Type> type;
  const BoundValue* decider = nullptr;
  for (const bool constants : {false, true}) {
    const bool adapts = type.has_value();
    for (const auto& entry : column.entries) {
      if (!entry || entry->constant.has_value() != constants) continue;
      std::optional<Type> both = type ? common_type(*type, entry->field.type) : entry->field.type;
      if (!both && adapts && Problems().attempt({}, [&] { entry->constant->as({*type}); })) continue;
      if (!both) {
        refuse(R"({} ({}) and {} ({}) would meet in {}, and no type holds both; convert them with {})", shown(*decider),
               type->name(), shown(*entry), entry->field.type.name(), quote(column.name),
               Setting{"types", fmt::format("{{{}: ...}}", quote(column.name))});
      }
      if (type != both) decider = &*entry;
      type = std::move(both);
    }
  }
  return type.value_or(Type::null());
}

/// The type in which those of a column's entries meet that are undeclared.
Type common_text(const NewColumn& column) {
  std::optional<Type> type;
  for (const auto& entry : column.entries) {
    if (entry && entry->field.type.kind == Kind::undeclared)
      type = type ? common_type(*type, entry->field.type) : entry->field.type;
  }
  return type.value_or(Type());
}

class Unpivoter : public Operator {
 public:
  Unpivoter(Unpivoting plan, const Types& types, Binding& binding)
      : Operator({.expansion = std::max<size_t>(plan.groups, 1)}), plan_(std::move(plan)) {
    Schema made;
    for (const NewColumn& column : plan_.columns) made.add({column.name});
    const std::vector<std::optional<TypeSpec>> given = types.of(made);
    std::vector<Field> fields;
    for (const NewColumn& column : plan_.columns) {
      binding.attempt({}, [&] {
        const std::optional<TypeSpec>& spec = given[fields.size()];
        specs_.push_back(!spec         ? TypeSpec{common_type(column)}
                         : spec->infer ? spec->reading(common_text(column))
                                       : *spec);
        labels_.push_back(constants_of(column, specs_.back()));
      });
      fields.push_back(specs_.empty() ? Field() : specs_.back().field(column.name));
    }
    auto place = plan_.kept_first ? fields.begin() : fields.end();
    for (const Picked& kept : plan_.kept) {
      if (made.find_exactly(kept.name)) {
        binding.add({}, diagnose("the kept column {} has the name of a new one; change {}, {} or {}", quote(kept.name),
                                 Setting{"name"}, Setting{"value"}, Setting{"keep"}));
      }
      place =
          fields.insert(place, {kept.name, binding.input()[kept.column].type, binding.input()[kept.column].origin}) + 1;
    }
    outputs = {Schema(std::move(fields))};
    description = described::Unpivot{plan_, specs_};
  }

  void narrow(const Usage& /*output*/, Usage& input) const override {
    input.assign(input.size(), false);
    for (const Picked& kept : plan_.kept) input[kept.column] = true;
    for (const NewColumn& column : plan_.columns) {
      for (const auto& entry : column.entries) {
        if (entry) entry->mark_read(input);
      }
    }
  }

  void process(Work& work) const override {
    if (plan_.groups == 0) {
      work.dropped = work.input.rows;
      return;
    }
    std::vector<std::vector<Column>> entries(plan_.columns.size());
    for (size_t group = 0; group < plan_.groups; ++group) {
      for (size_t i = 0; i < entries.size(); ++i) {
        if (!labels_[i] && (group == 0 || !plan_.columns[i].alike)) entries[i].push_back(evaluate(i, group, work));
      }
    }
    const Places places = place(entries, work);
    Batch output{{}, places.rows.size(), work.input.origins.take(places.rows)};
    for (size_t i = 0; i < entries.size(); ++i) {
      output.columns.push_back(
          labels_[i] ? take(labels_[i], places.groups)
                     : take(concatenate(entries[i]), plan_.columns[i].alike ? places.rows : places.cells));
    }
    auto next = plan_.kept_first ? output.columns.begin() : output.columns.end();
    for (const Picked& kept : plan_.kept)
      next = output.columns.insert(next, take(work.input.columns[kept.column], places.rows)) + 1;
    work.outputs[0] = std::move(output);
  }

 private:
  /// For each output row: its input row, its group, and its place among the entries laid end to end.
  struct Places {
    Rows rows;
    Rows groups;
    Rows cells;
  };

  /// One row for each group, if all entries are constants that convert; any other is converted row by row, to be
  /// reported.
  static Column constants_of(const NewColumn& column, const TypeSpec& spec) {
    std::vector<Column> constants;
    for (const auto& entry : column.entries) {
      if (entry && !entry->constant) return nullptr;
      if (!Problems().attempt(
              {}, [&] { constants.push_back(entry ? entry->constant->as(spec) : make_nulls(spec.type, 1)); }))
        return nullptr;
    }
    return constants.empty() ? nullptr : concatenate(constants);
  }

  Column evaluate(size_t column, size_t group, Work& work) const {
    const std::optional<BoundValue>& entry = plan_.columns[column].entries[group];
    if (!entry) return make_nulls(specs_[column].type, work.input.rows);
    const Column values = entry->evaluate(work.input, work.faults);
    const size_t earlier = work.faults.sightings.size();
    Column converted = convert(values, entry->field.type, specs_[column], work.faults, entry->fault_column);
    // It is the new column whose numbers must keep to one convention.
    for (MarkSighting& sighting : std::span(work.faults.sightings).subspan(earlier))
      sighting.column = plan_.columns[column].name;
    return converted;
  }

  /// For each group and then each row, whether it has a value. A group of constants alone always stays.
  Mask with_values(const std::vector<std::vector<Column>>& entries, size_t rows) const {
    Mask present(plan_.groups * rows, 0);
    for (size_t group = 0; group < plan_.groups; ++group) {
      uint8_t* of_group = present.data() + group * rows;
      bool has_values = false;
      for (size_t i = 0; i < entries.size(); ++i) {
        const std::optional<BoundValue>& entry = plan_.columns[i].entries[group];
        if (!plan_.columns[i].holds_values || (entry && entry->constant)) continue;
        has_values = true;
        if (entry)
          std::ranges::transform(valid_mask(entries[i][group]), std::span(of_group, rows), of_group, std::bit_or());
      }
      if (!has_values) std::fill_n(of_group, rows, 1);
    }
    return present;
  }

  Places place(const std::vector<std::vector<Column>>& entries, Work& work) const {
    const Rows sound = work.faults.surviving_rows(work.input.rows);
    const auto groups = static_cast<Row>(plan_.groups);
    const auto stride = static_cast<Row>(work.input.rows);
    const size_t most = sound.size() * plan_.groups;
    Places places{Rows(most), Rows(most), Rows(most)};
    const auto fill = [&](auto stays) {
      Row* __restrict row_at = places.rows.data();
      Row* __restrict group_at = places.groups.data();
      Row* __restrict cell_at = places.cells.data();
      size_t count = 0;
      for (const Row row : sound) {
        for (Row group = 0; group < groups; ++group) {
          row_at[count] = row;
          group_at[count] = group;
          cell_at[count] = group * stride + row;
          count += stays(group * stride + row);
        }
      }
      return count;
    };
    const Mask present = plan_.drop_nulls ? with_values(entries, work.input.rows) : Mask();
    const size_t count = plan_.drop_nulls ? fill([stays = present.data()](Row cell) { return stays[cell]; })
                                          : fill([](Row) { return 1; });
    for (Rows* list : {&places.rows, &places.groups, &places.cells}) list->resize(count);
    work.dropped = most - count;
    return places;
  }

  Unpivoting plan_;
  std::vector<TypeSpec> specs_;
  std::vector<Column> labels_;
};

}  // namespace

std::unique_ptr<Operator> make_unpivoter(Unpivoting plan, const Types& types, Binding& binding) {
  return std::make_unique<Unpivoter>(std::move(plan), types, binding);
}

}  // namespace rowturn
