// Grouping in any order. Keys are divided by hash among lanes, each with its own table, so that threads do not queue
// and each set still sees its rows in order. When memory is full the tables are closed: they go on taking the rows of
// the sets that they have, and all other rows overflow. Every set in memory thus comes before every set that is not.

#include "components/shared/grouping/overflow.hpp"
#include "components/shared/sorting/sort_keys.hpp"

namespace rowturn {
namespace {

constexpr size_t kMostLanes = Partitioner::kFanOut;
constexpr unsigned kOverflowRound = 1000;

struct Lane {
  std::unique_ptr<HashTable> table;
  MemoryReservation reservation;
  Partitioner overflowing;
};

/// The sets of each lane that go into one chunk.
struct LaneRanges {
  std::vector<size_t> firsts;
  std::vector<size_t> ends;
};

/// Gives the sets that are in memory, merging the lanes into the order of first appearance.
class SetsInMemory : public StatefulSource<LaneRanges> {
 public:
  SetsInMemory(const std::deque<Lane>& lanes, const Layout& layout, Context& context)
      : lanes_(lanes), layout_(layout), context_(context), next_(lanes.size()) {}

 private:
  const HashTable& table(size_t lane) const { return *lanes_[lane].table; }

  bool cut(LaneRanges& ranges, ChunkSize size) override {
    const size_t each = std::max<size_t>(size.rows / next_.size(), 1);
    int64_t bound = INT64_MAX;
    for (size_t lane = 0; lane < next_.size(); ++lane) {
      if (next_[lane] + each < table(lane).ordinals.size())
        bound = std::min(bound, table(lane).ordinals[next_[lane] + each]);
    }
    ranges.firsts = next_;
    for (size_t lane = 0; lane < next_.size(); ++lane) {
      const auto rest = std::span(table(lane).ordinals).subspan(next_[lane]);
      next_[lane] += std::ranges::lower_bound(rest.first(std::min(rest.size(), each + 1)), bound) - rest.begin();
    }
    ranges.ends = next_;
    return ranges.ends != ranges.firsts;
  }

  void process(Work& work, LaneRanges& ranges) const override {
    std::vector<Batch> parts;
    RawVector<int64_t> ordinals;
    for (size_t lane = 0; lane < ranges.firsts.size(); ++lane) {
      const size_t count = ranges.ends[lane] - ranges.firsts[lane];
      if (count == 0) continue;
      parts.push_back(table(lane).sets.rows(ranges.firsts[lane], count));
      ordinals.append(std::span(table(lane).ordinals).subspan(ranges.firsts[lane], count));
    }
    layout_.emit(parts.size() == 1 ? parts[0] : Batch::concatenate(parts).take(ascending_order(ordinals)), work,
                 context_);
  }

  const std::deque<Lane>& lanes_;
  const Layout& layout_;
  Context& context_;
  std::vector<size_t> next_;
};

struct LanedBatch {
  std::optional<HashedBatch> hashed;
  std::vector<Rows> rows;        ///< for each lane
  std::vector<Rows> duplicates;  ///< likewise
  int64_t first = 0;             ///< the ordinal of the first row
  bool closed = false;
  Batch numbered;
  Mask overflowed;
};

size_t lanes_for(size_t threads) { return threads == 1 ? 1 : std::min(std::bit_ceil(2 * threads), kMostLanes); }

class HashedGrouping : public Stateful<LanedBatch> {
 public:
  HashedGrouping(Layout layout, Context& context)
      : Stateful({.ordered = true, .lanes = lanes_for(context.run.threads), .streams = false, .drains = true}),
        layout_(std::move(layout)),
        context_(context),
        overflow_(layout_, context) {
    outputs = {layout_.output};
    for (size_t lane = 0; lane < traits.lanes; ++lane) {
      lanes_.emplace_back(std::make_unique<HashTable>(layout_), context.hold(),
                          Partitioner(Partitioner::kFanOut / traits.lanes, overflow_.spool, context.run));
    }
    // States that grow with every row could outgrow even a closed table.
    growing_ = std::ranges::any_of(layout_.measures, keeps_every_value, &Measure::aggregate);
  }

 private:
  /// What `drain` gives, in turn.
  enum class Part : uint8_t { sets_in_memory, overflowed_sets, faulty_rows, nothing };

  void narrow(const Usage& /*output*/, Usage& input) const override { layout_.narrow(input); }

  void process(Work& work, LanedBatch& batch) const override {
    if (work.last) return;
    const HashedBatch& hashed = batch.hashed.emplace(layout_, work.input, work.faults);
    layout_.watch_unmatched(hashed.prepared, work);
    batch.rows = hashed.keys.partition(hashed.prepared.keyed, traits.lanes);
    batch.duplicates.resize(traits.lanes);
  }

  void in_order(Work& work, LanedBatch& batch) override {
    if (work.last) return;
    batch.first = std::exchange(next_ordinal_, next_ordinal_ + static_cast<int64_t>(work.input.rows));
    if (!closed_ && (growing_ || context_.memory.used() > context_.allowance() / 4 * 3)) {
      closed_ = true;
      context_.log->debug("sets that start after row {} wait in the spool", batch.first);
    }
    batch.closed = closed_;
    if (!closed_) return;
    batch.numbered = work.input;
    // Only error rows need the columns that have no role.
    Usage needed(work.input.columns.size(), true);
    if (!context_.outputs_read.back()) layout_.narrow(needed);
    for (size_t i = 0; i < needed.size(); ++i) {
      if (!needed[i]) batch.numbered.columns[i] = make_pruned(work.input.rows);
    }
    batch.numbered.columns.push_back(Origins(batch.first).column(work.input.rows));
    batch.overflowed.resize(work.input.rows, 0);
  }

  void in_lane(const Work& work, LanedBatch& batch, size_t lane) override {
    if (work.last) return;
    Lane& mine = lanes_[lane];
    if (batch.closed) {
      add_or_overflow(lane, batch, work.faults);
    } else {
      mine.table->add(*batch.hashed, batch.rows[lane], work.faults, batch.duplicates[lane],
                      [first = batch.first](Row row) { return first + row; });
    }
    mine.reservation.set(mine.table->bytes());
  }

  void add_or_overflow(size_t lane, LanedBatch& batch, const Faults& faults) {
    const Rows& rows = batch.rows[lane];
    HashTable& table = *lanes_[lane].table;
    Rows sets = table.index.find(batch.hashed->keys, rows);
    Rows known(rows.size());
    Rows others(rows.size());
    size_t found = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Row set = sets[i];
      known[found] = others[i - found] = rows[i];
      sets[found] = set;
      batch.overflowed[rows[i]] = set == kNoRow;
      found += set == kNoRow ? 0 : 1;
    }
    others.resize(rows.size() - found);
    table.sets.fold(batch.hashed->prepared, {known.data(), found}, {sets.data(), found}, faults,
                    batch.duplicates[lane]);
    lanes_[lane].overflowing.add(
        batch.numbered, batch.hashed->keys.partition(others, Partitioner::kFanOut / traits.lanes, kOverflowRound));
  }

  void complete(Work& work, LanedBatch& batch) const override {
    if (work.last) return;
    Rows duplicates;
    for (const Rows& of_lane : batch.duplicates) duplicates.append(of_lane);
    layout_.report_duplicates(batch.hashed->prepared, std::move(duplicates), work.faults);
    // Once rows overflow, their faults are found late, so all faults must wait to keep their order.
    if (!batch.closed || work.faults.empty()) return;
    Faults found = std::exchange(work.faults, Faults(context_.policy));
    work.faults.sightings = std::move(found.sightings);
    std::vector<Fault> faults = std::move(found).decisive();
    std::erase_if(faults, [&](const Fault& fault) { return batch.overflowed[fault.row] != 0; });
    overflow_.faulty.add_sorted(Overflow::pack_faults(batch.numbered, faults));
  }

  std::unique_ptr<Source> drain() override {
    switch (next_part_) {
      case Part::sets_in_memory: next_part_ = closed_ ? Part::overflowed_sets : Part::nothing; return sets_in_memory();
      case Part::overflowed_sets: next_part_ = Part::faulty_rows; return overflowed_sets();
      case Part::faulty_rows:
        next_part_ = Part::nothing;
        return overflow_.faulty.read(
            [](const Sorter::Slice& slice, Work& work) { Overflow::unpack_faults(slice.rows(), work); });
      default: return nullptr;
    }
  }

  std::unique_ptr<Source> sets_in_memory() {
    if (next_ordinal_ == 0 && layout_.has_set_for_no_rows) {
      lanes_[0].table->sets.open_without_rows();
      lanes_[0].table->ordinals.push_back(0);
    }
    return std::make_unique<SetsInMemory>(lanes_, layout_, context_);
  }

  std::unique_ptr<Source> overflowed_sets() {
    std::vector<Partitioner::Partition> partitions;
    for (Lane& lane : lanes_) std::ranges::move(lane.overflowing.finish(), std::back_inserter(partitions));
    lanes_.clear();
    overflow_.group(std::move(partitions));
    return overflow_.sets.read(
        [this](const Sorter::Slice& slice, Work& work) { layout_.emit(slice.rows(), work, context_); });
  }

  Layout layout_;
  Context& context_;
  mutable Overflow overflow_;
  std::deque<Lane> lanes_;
  bool growing_;
  bool closed_ = false;
  int64_t next_ordinal_ = 0;
  Part next_part_ = Part::sets_in_memory;
};

}  // namespace

std::unique_ptr<Operator> make_hashed_grouping(Layout layout, Context& context) {
  return std::make_unique<HashedGrouping>(std::move(layout), context);
}

}  // namespace rowturn
