#include "components/shared/grouping/overflow.hpp"

namespace rowturn {
namespace {

/// Below this, dividing a partition costs more memory than it saves.
constexpr size_t kLeastRoom = size_t{2} << 20U;
constexpr size_t kCellsInBatch = 1 << 16;
constexpr size_t kLaterFanOut = 16;

Column ordinal_keys(const Column& ordinals) {
  return encode_keys(std::array{KeyPart{ordinals, {Kind::int64}}}, length(ordinals));
}

}  // namespace

Batch Overflow::pack_faults(const Batch& batch, const std::vector<Fault>& faults) {
  if (faults.empty()) return {};
  Rows rows;
  RawVector<int32_t> codes;
  TextBuilder columns;
  TextBuilder messages;
  for (const Fault& fault : faults) {
    rows.push_back(fault.row);
    codes.push_back(static_cast<int32_t>(fault.code));
    columns.add(fault.column);
    messages.add(fault.message.text);
  }
  Batch packed = batch.take(rows);
  const Column key = ordinal_keys(packed.columns.back());
  packed.columns.back() = make_column({Kind::int32}, std::move(codes));
  packed.columns.insert(packed.columns.end(), {std::move(columns).finish(), std::move(messages).finish(), key});
  return packed;
}

void Overflow::unpack_faults(Batch packed, Work& work) {
  const size_t width = packed.columns.size() - 3;
  const std::span<const int32_t> codes = values_of<int32_t>(packed.columns[width]);
  const Texts columns(packed.columns[width + 1]);
  const Texts messages(packed.columns[width + 2]);
  for (size_t row = 0; row < packed.rows; ++row) {
    work.faults.add(row, static_cast<Code>(codes[row]), columns[row], [&] { return messages[row]; });
  }
  packed.columns.resize(width);
  work.input = std::move(packed);
}

void Overflow::group(std::vector<Partitioner::Partition> partitions) {
  context_.run.parallel_for(partitions.size(), [&](size_t part) { group(std::move(partitions[part]), 1); });
}

void Overflow::group(Partitioner::Partition rows, unsigned round) {
  if (group_at_once(rows, std::max(context_.run.memory_limit / 2 / context_.run.threads, kLeastRoom))) return;
  Partitioner partitioner(kLaterFanOut, spool, context_.run);
  for (; !rows.empty(); rows.pop_front()) {
    const Batch batch = rows.front().load();
    Faults found_again(context_.policy);
    Rows keyed;
    const Batch heads = layout_.evaluate_heads(batch, found_again, keyed);
    partitioner.add(
        batch, HashedKeys(identify_keys(layout_.key_parts(heads), batch.rows)).partition(keyed, kLaterFanOut, round));
  }
  for (Partitioner::Partition& part : partitioner.finish()) group(std::move(part), round + 1);
}

bool Overflow::group_at_once(const Partitioner::Partition& rows, size_t room) {
  HashTable table(layout_);
  MemoryReservation reservation = context_.hold();
  std::vector<SpooledBatch> packed_faults;
  const size_t step = std::max<size_t>(16 * kCellsInBatch / (layout_.output.size() + 1), 1);
  for (const SpooledBatch& stored : rows) {
    context_.run.check_stop();
    const Batch whole = stored.load();
    for (size_t first = 0; first < whole.rows; first += step) {
      const Batch batch = whole.slice(first, std::min(step, whole.rows - first));
      Faults faults(context_.policy);
      const HashedBatch hashed(layout_, batch, faults);
      Rows duplicates;
      table.add(hashed, hashed.prepared.keyed, faults, duplicates,
                [ordinals = values_of<int64_t>(batch.columns.back())](Row row) { return ordinals[row]; });
      layout_.report_duplicates(hashed.prepared, std::move(duplicates), faults);
      if (!faults.empty()) packed_faults.push_back(spool.spill(pack_faults(batch, std::move(faults).decisive())));
      reservation.set(table.bytes());
      if (reservation.bytes() > room && table.sets.size() > 1) return false;
      if (reservation.bytes() > std::max(room, context_.run.memory_limit)) context_.fail_for_memory("one set");
    }
  }
  for (const SpooledBatch& stored : packed_faults) faulty.add_sorted(stored.load());
  const size_t count = std::max<size_t>(kCellsInBatch / (layout_.output.size() + 1), 16);
  for (size_t first = 0; first < table.sets.size(); first += count) {
    Batch batch = table.sets.rows(first, std::min(count, table.sets.size() - first));
    batch.columns.push_back(ordinal_keys(
        make_column({Kind::int64}, RawVector<int64_t>(std::span(table.ordinals).subspan(first, batch.rows)))));
    sets.add_sorted(batch);
  }
  return true;
}

}  // namespace rowturn
