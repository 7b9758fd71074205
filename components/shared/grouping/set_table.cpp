#include "components/shared/grouping/set_table.hpp"

namespace rowturn {

SetTable::SetTable(const Layout& layout)
    : layout_(layout), exclusive_(std::ranges::find(layout.exclusive, 1) != layout.exclusive.end()) {
  for (const Measure& measure : layout.measures)
    accumulators_.push_back(Accumulator::make(measure.aggregate, measure.types));
}

size_t SetTable::bytes() const {
  size_t total = head_bytes_ + taken_.bytes();
  for (const auto& accumulator : accumulators_) total += accumulator->bytes();
  return total;
}

void SetTable::open(const Prepared& prepared, std::span<const Row> rows) {
  if (rows.empty()) return;
  Batch& added = heads_.emplace_back(prepared.heads.take(rows));
  for (Column& column : added.columns) column = flatten(column);
  head_bytes_ += added.byte_size() + rows.size() * sizeof(Origin) + (added.columns.size() + 1) * kColumnOverhead;
  head_starts_.push_back(size() + rows.size());
  if (exclusive_) taken_.resize(size() * layout_.exclusive.size(), 0);
  for (size_t i = 0; i < accumulators_.size(); ++i) accumulators_[i]->grow(size() * layout_.measures[i].width);
}

void SetTable::admit(const Prepared& prepared, Rows& rows, Rows& sets, const Faults& faults, Rows& duplicates) {
  constexpr size_t kLookAhead = 16;
  const Row* slots = prepared.slots.data();
  const uint8_t* exclusive = layout_.exclusive.data();
  const size_t width = layout_.exclusive.size();
  uint8_t* __restrict taken = exclusive_ ? taken_.data() : nullptr;
  const bool scattered = taken_.size() > size_t{256} << 10U;
  const bool some_faulty = faults.removes_any();
  Row* __restrict row_at = rows.data();
  Row* __restrict set_at = sets.data();
  size_t kept = 0;
  for (size_t i = 0, count = rows.size(); i < count; ++i) {
    if (scattered && i + kLookAhead < count) __builtin_prefetch(taken + set_at[i + kLookAhead] * width, 1);
    const Row row = row_at[i];
    const Row slot = slots[row];
    if (slot == kNoRow) continue;
    uint8_t* cell = taken == nullptr ? nullptr : taken + set_at[i] * width + slot;
    if (cell != nullptr && *cell != 0) [[unlikely]] {
      duplicates.push_back(row);
      continue;
    }
    if (some_faulty && faults.removes(row)) continue;
    if (cell != nullptr) *cell = exclusive[slot];
    row_at[kept] = row;
    set_at[kept++] = set_at[i];
  }
  rows.resize(kept);
  sets.resize(kept);
}

void SetTable::fold(const Prepared& prepared, std::span<const Row> rows, std::span<const Row> sets,
                    const Faults& faults, Rows& duplicates) {
  if (rows.empty()) return;
  Rows admitted_rows;
  Rows admitted_sets;
  if (exclusive_ || faults.removes_any()) {
    admit(prepared, admitted_rows = Rows(rows), admitted_sets = Rows(sets), faults, duplicates);
    rows = admitted_rows;
    sets = admitted_sets;
  }
  Rows reaching(rows.size());
  RawVector<size_t> cells(rows.size());
  for (size_t index = 0; index < accumulators_.size(); ++index) {
    const Measure& measure = layout_.measures[index];
    const Row* slots = prepared.slots.data();
    const Row* positions = measure.position_of_slot.data();
    const size_t width = measure.width;
    Row* __restrict row_at = reaching.data();
    size_t* __restrict cell_at = cells.data();
    size_t count = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Row position = positions[slots[rows[i]]];
      row_at[count] = rows[i];
      cell_at[count] = sets[i] * width + position;
      count += position >= 0 ? 1 : 0;
    }
    if (count > 0) accumulators_[index]->add(prepared.values[index], {row_at, count}, {cell_at, count});
  }
}

Batch SetTable::heads(size_t first, size_t count) const {
  std::vector<Batch> parts;
  size_t part = std::ranges::upper_bound(head_starts_, first) - head_starts_.begin() - 1;
  for (const size_t end = first + count; first < end; first = head_starts_[++part]) {
    parts.push_back(heads_[part].slice(first - head_starts_[part], std::min(end, head_starts_[part + 1]) - first));
  }
  return Batch::concatenate(parts);
}

/// All the measure's output columns, one after the other.
Column SetTable::cells_of(size_t measure, size_t first, size_t count) const try {
  const size_t width = layout_.measures[measure].width;
  RawVector<size_t> cells(count * width);
  size_t* next = cells.data();
  for (size_t position = 0; position < width; ++position) {
    for (size_t set = first; set < first + count; ++set) *next++ = set * width + position;
  }
  const Accumulator& accumulator = *accumulators_[measure];
  Column values = accumulator.finish(cells);
  const Column& fill = layout_.measures[measure].fill;
  if (!fill) return values;
  Rows picks(cells.size());
  for (size_t i = 0; i < cells.size(); ++i)
    picks[i] = static_cast<Row>(accumulator.reached(cells[i]) ? i : cells.size());
  return take(concatenate(std::array{values, fill}), picks);
} catch (const RunError& error) {
  throw error.reworded(diagnose("{}: {}", quote(layout_.measures[measure].value.field.name), error.diagnostic));
}

Batch SetTable::rows(size_t first, size_t count) const {
  if (count == 0) return {};
  Batch batch = heads(first, count);
  std::vector<Column> blocks;
  for (size_t measure = 0; measure < accumulators_.size(); ++measure) blocks.push_back(cells_of(measure, first, count));
  batch.columns.reserve(layout_.output.size());
  for (const Layout::Cell& cell : layout_.cells)
    batch.columns.push_back(slice(blocks[cell.measure], cell.position * count, count));
  return batch;
}

}  // namespace rowturn
