#include "components/shared/grouping/layout.hpp"

#include "core/convert/format.hpp"

namespace rowturn {
namespace {

std::vector<KeyPart> parts_of(std::span<const BoundValue> values, const std::vector<Column>& columns,
                              KeyFolding folding) {
  std::vector<KeyPart> parts;
  for (const BoundValue& value : values)
    parts.push_back({.column = columns[parts.size()], .type = value.field.type, .folding = folding});
  return parts;
}

void describe(std::span<const BoundValue> values, const std::vector<Column>& columns, Row row, std::string& text) {
  for (size_t i = 0; i < values.size(); ++i) {
    text.append(i == 0 ? "" : ", ")
        .append(values[i].field.name)
        .append(" = ")
        .append(show(columns[i], values[i].field.type, row));
  }
}

}  // namespace

std::span<const std::string_view> choices(InputOrder) {
  static constexpr auto kNames = std::to_array<std::string_view>({"sorted", "runs", "unsorted"});
  return kNames;
}

std::vector<KeyPart> Layout::key_parts(const Batch& of_heads) const {
  return parts_of(std::span(heads).first(key_count), of_heads.columns, folding);
}

std::vector<KeyPart> Layout::on_parts(const std::vector<Column>& columns) const {
  return parts_of(on, columns, folding);
}

Batch Layout::evaluate_heads(const Batch& batch, Faults& faults, Rows& keyed) const {
  Batch values = batch.with({});
  for (const BoundValue& head : heads) values.columns.push_back(head.evaluate(batch, faults));
  keyed = faults.surviving_rows(batch.rows);
  return values;
}

Prepared Layout::prepare(const Batch& batch, Faults& faults) const {
  Prepared prepared;
  prepared.heads = evaluate_heads(batch, faults, prepared.keyed);
  for (const BoundValue& value : on) prepared.on.push_back(value.evaluate(batch, faults));
  prepared.slots = on.empty() ? Rows(batch.rows, 0) : slots.find(identify_keys(on_parts(prepared.on), batch.rows));

  Row any_unmatched = 0;
  for (const Row slot : prepared.slots) any_unmatched |= slot;
  prepared.any_unmatched = any_unmatched < 0;
  const auto rows_whose_slot = [&](auto test) {
    Mask mask(batch.rows);
    std::ranges::transform(prepared.slots, mask.begin(), test);
    return mask;
  };
  for (const Measure& measure : discovering) {
    if (any_unmatched < 0) values_of(measure, batch, rows_whose_slot([](Row slot) { return slot < 0; }), faults);
  }
  for (size_t row = 0; (any_unmatched < 0 || faults.removes_any()) && row < batch.rows; ++row) {
    if (faults.removes(row)) {
      prepared.slots[row] = kNoRow;
    } else if (prepared.slots[row] == kNoRow) {
      faults.add(row, Code::unmatched_key, on[0].fault_column,
                 [&] { return describe_keys(prepared, static_cast<Row>(row), "no column takes"); });
    }
  }
  for (const Measure& measure : measures) {
    const auto reaches = [&](Row slot) { return slot >= 0 && measure.position_of_slot[slot] >= 0; };
    prepared.values.push_back(
        values_of(measure, batch, measure.can_fail() ? rows_whose_slot(reaches) : Mask(), faults));
  }
  return prepared;
}

Column Layout::values_of(const Measure& measure, const Batch& batch, MaskView reaching, Faults& faults) const {
  const Column values = measure.value.evaluate(batch, faults, reaching);
  const Type& type = measure.value.field.type;
  if (!measure.as) return widen(values, type, measure.types.input);
  return widen(convert(keep_valid(values, reaching), type, *measure.as, faults, measure.value.fault_column),
               measure.as->type, measure.types.input);
}

std::string Layout::describe_keys(const Prepared& prepared, Row row, std::string_view relation) const {
  std::string text;
  text.reserve(160);  // there may be millions of these
  text.append(relation).append(on.empty() ? " this cell" : " ");
  describe(on, prepared.on, row, text);
  describe(std::span(heads).first(key_count), prepared.heads.columns, row,
           text.append(key_count == 0 ? "" : " in the set "));
  return text;
}

void Layout::report_duplicates(const Prepared& prepared, Rows rows, Faults& faults) const {
  std::ranges::sort(rows);
  for (const Row row : rows) {
    faults.add(row, Code::duplicate_key, on.empty() ? "" : on[0].fault_column, [&] {
      return diagnose("{}; an {} would combine them", describe_keys(prepared, row, "an earlier row already has"),
                      Setting{"aggregate"});
    });
  }
}

void Layout::watch_unmatched(const Prepared& prepared, Work& work) const {
  if (!prepared.any_unmatched || !near_slots || !near_slots->is_watching()) return;
  Mask unmatched(prepared.slots.size());
  std::ranges::transform(prepared.slots, unmatched.begin(), [](Row slot) { return slot == kNoRow; });
  near_slots->watch(work.input.with(prepared.on).where(unmatched), work);
}

void Layout::emit(Batch output_rows, Work& work, const Context& context) const {
  const Batch& sets = work.outputs[0] = std::move(output_rows);
  if (near_sets) near_sets->watch(sets, work);
  if (!context.log->should_log(spdlog::level::trace)) return;
  for (size_t set = 0; set < sets.rows; ++set) {
    std::string key;
    describe(std::span(heads).first(key_count), sets.columns, static_cast<Row>(set), key);
    context.log->trace("set {} opened at line {} and is closed", key, line_of(sets.origins[set]));
  }
}

void Layout::narrow(Usage& input) const {
  input.assign(input.size(), false);
  for (const BoundValue& value : heads) value.mark_read(input);
  for (const BoundValue& value : on) value.mark_read(input);
  for (const Measure& measure : measures) measure.value.mark_read(input);
}

}  // namespace rowturn
