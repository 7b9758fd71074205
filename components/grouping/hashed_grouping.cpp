// Grouping in any order. Keys are divided by hash among lanes, each with its own table, so that threads do not queue
// and each set still sees its rows in order. When memory is full the tables are closed: they go on taking the rows of
// the sets that they have, and all other rows overflow. Every set in memory thus comes before every set that is not.

#include "components/grouping/overflow.hpp"
#include "components/sort/sort_keys.hpp"

namespace rowturn {
namespace {

class HashedGrouping : public Gatherer {
 public:
  HashedGrouping(Layout layout, Context& context)
      : layout_(std::move(layout)), context_(context), overflow_(layout_, context) {
    outputs = {layout_.output};
    lanes = context.run.threads == 1 ? 1 : std::min(std::bit_ceil(2 * context.run.threads), Partitioner::kFanOut);
    for (size_t lane = 0; lane < lanes; ++lane) {
      lanes_.emplace_back(std::make_unique<HashTable>(layout_), context.hold(),
                          Partitioner(Partitioner::kFanOut / lanes, overflow_.spool, context.run));
    }
    // States that grow with every row could outgrow even a closed table.
    growing_ = std::ranges::any_of(layout_.measures, keeps_every_value, &Measure::aggregate);
  }

  void narrow(const Usage& /*output*/, Usage& input) const override { layout_.narrow(input); }

  void process(Work& work) const override {
    if (work.last) return;
    auto& notes = work.notes<Notes>();
    const HashedBatch& hashed = notes.hashed.emplace(layout_, work.input, work.faults);
    layout_.watch_unmatched(hashed.prepared, work);
    notes.rows = hashed.keys.partition(hashed.prepared.keyed, lanes);
  }

  void in_order(Work& work, size_t lane) override {
    if (work.last) return;
    auto& notes = work.notes<Notes>();
    if (lane == 0) number(work, notes);
    Lane& mine = lanes_[lane];
    if (notes.closed) {
      add_or_overflow(mine, notes, notes.rows[lane], work.faults);
    } else {
      mine.table->add(*notes.hashed, notes.rows[lane], work.faults,
                      [first = notes.first](Row row) { return first + row; });
    }
    mine.holding.set(mine.table->bytes());
  }

  /// Once rows overflow, their faults are found late, so all faults must wait to keep their order.
  void complete(Work& work) const override {
    auto& notes = work.notes<Notes>();
    if (!notes.closed || work.faults.empty()) return;
    Faults found = std::exchange(work.faults, Faults(context_.policy));
    work.faults.sightings = std::move(found.sightings);
    std::vector<Fault> faults = std::move(found).decisive();
    std::erase_if(faults, [&](const Fault& fault) { return notes.overflowed[fault.row] != 0; });
    overflow_.faulty.add_sorted(Overflow::pack_faults(notes.numbered, faults));
  }

  std::unique_ptr<Source> drain() override;

 private:
  class Result;

  struct Lane {
    std::unique_ptr<HashTable> table;
    Holding holding;
    Partitioner overflowing;
  };

  struct Notes {
    std::optional<HashedBatch> hashed;
    std::vector<Rows> rows;  ///< for each lane
    int64_t first = 0;       ///< the ordinal of the first row
    bool closed = false;
    Batch numbered;
    Mask overflowed;
  };

  void number(const Work& work, Notes& notes) {
    notes.first = std::exchange(next_ordinal_, next_ordinal_ + static_cast<int64_t>(work.input.rows));
    if (!closed_ && (growing_ || context_.memory.used() > context_.allowance() / 4 * 3)) {
      closed_ = true;
      context_.log->debug("sets that start after row {} wait in the spool", notes.first);
    }
    notes.closed = closed_;
    if (!closed_) return;
    notes.numbered = work.input;
    // Only error rows need the columns that have no role.
    Usage needed(work.input.columns.size(), true);
    if (!context_.outputs_read.back()) layout_.narrow(needed);
    for (size_t i = 0; i < needed.size(); ++i) {
      if (!needed[i]) notes.numbered.columns[i] = make_left_out(work.input.rows);
    }
    notes.numbered.columns.push_back(Origins(notes.first).column(work.input.rows));
    notes.overflowed.resize(work.input.rows, 0);
  }

  void add_or_overflow(Lane& lane, Notes& notes, const Rows& rows, Faults& faults) const {
    Rows sets = lane.table->index.find(notes.hashed->keys, rows);
    Rows known(rows.size());
    Rows others(rows.size());
    size_t found = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      const Row set = sets[i];
      known[found] = others[i - found] = rows[i];
      sets[found] = set;
      notes.overflowed[rows[i]] = set == kNoRow;
      found += set == kNoRow ? 0 : 1;
    }
    others.resize(rows.size() - found);
    lane.table->sets.fold(notes.hashed->prepared, {known.data(), found}, {sets.data(), found}, faults);
    lane.overflowing.add(notes.numbered,
                         notes.hashed->keys.partition(others, Partitioner::kFanOut / lanes, kOverflowRound));
  }

  static constexpr unsigned kOverflowRound = 1000;

  Layout layout_;
  Context& context_;
  mutable Overflow overflow_;
  std::deque<Lane> lanes_;
  bool growing_;
  bool closed_ = false;
  int64_t next_ordinal_ = 0;
};

/// Gives the sets in memory, then the sets that overflowed, then the faulty rows that waited.
class HashedGrouping::Result : public Source {
 public:
  explicit Result(HashedGrouping& grouping) : grouping_(grouping), next_(grouping.lanes) {}

  Cut cut(Work& work, size_t rows) override {
    auto& notes = work.notes<Notes>();
    notes.part = part_;
    if (part_ == Part::memory) return cut_memory(notes, rows) ? Cut::chunk : grouping_.closed_ ? Cut::pause : Cut::end;
    const Cut cut = sorter().cut(notes.slice, rows);
    if (cut != Cut::end || part_ == Part::faulty) return cut;
    part_ = Part::faulty;
    return Cut::pause;
  }

  void resume() override {
    if (part_ == Part::memory) {
      std::vector<Partitioner::Partition> partitions;
      for (Lane& lane : grouping_.lanes_) std::ranges::move(lane.overflowing.finish(), std::back_inserter(partitions));
      grouping_.lanes_.clear();
      grouping_.overflow_.group(std::move(partitions));
      part_ = Part::overflowed;
    }
    sorter().resume();
  }

  void process(Work& work) const override {
    const auto& notes = work.notes<Notes>();
    if (notes.part == Part::faulty) return Overflow::unpack_faults(notes.slice.rows(), work);
    grouping_.layout_.emit(notes.part == Part::memory ? merge_lanes(notes) : notes.slice.rows(), work,
                           grouping_.context_);
  }

 private:
  enum class Part : uint8_t { memory, overflowed, faulty };
  struct Notes {
    Part part = Part::memory;
    std::vector<size_t> firsts;  ///< of each lane's sets
    std::vector<size_t> ends;
    Sorter::Slice slice;
  };

  Sorter& sorter() const { return part_ == Part::overflowed ? grouping_.overflow_.sets : grouping_.overflow_.faulty; }
  const HashTable& table(size_t lane) const { return *grouping_.lanes_[lane].table; }

  bool cut_memory(Notes& notes, size_t rows) {
    const size_t each = std::max<size_t>(rows / next_.size(), 1);
    int64_t bound = INT64_MAX;
    for (size_t lane = 0; lane < next_.size(); ++lane) {
      if (next_[lane] + each < table(lane).ordinals.size())
        bound = std::min(bound, table(lane).ordinals[next_[lane] + each]);
    }
    notes.firsts = next_;
    for (size_t lane = 0; lane < next_.size(); ++lane) {
      next_[lane] = std::ranges::lower_bound(table(lane).ordinals, bound) - table(lane).ordinals.begin();
    }
    notes.ends = next_;
    return notes.ends != notes.firsts;
  }

  Batch merge_lanes(const Notes& notes) const {
    std::vector<Batch> parts;
    RawVector<int64_t> ordinals;
    for (size_t lane = 0; lane < notes.firsts.size(); ++lane) {
      const size_t count = notes.ends[lane] - notes.firsts[lane];
      if (count == 0) continue;
      parts.push_back(table(lane).sets.rows(notes.firsts[lane], count));
      ordinals.append(std::span(table(lane).ordinals).subspan(notes.firsts[lane], count));
    }
    return parts.size() == 1 ? parts[0] : Batch::concatenate(parts).take(ascending_order(ordinals));
  }

  HashedGrouping& grouping_;
  Part part_ = Part::memory;
  std::vector<size_t> next_;
};

std::unique_ptr<Source> HashedGrouping::drain() {
  if (next_ordinal_ == 0 && layout_.has_set_for_no_rows) {
    lanes_[0].table->sets.open_without_rows();
    lanes_[0].table->ordinals.push_back(0);
  }
  return std::make_unique<Result>(*this);
}

}  // namespace

std::unique_ptr<Operator> make_hashed_grouping(Layout layout, Context& context) {
  return std::make_unique<HashedGrouping>(std::move(layout), context);
}

}  // namespace rowturn
