// Both sides are dealt into partitions by the hash of their keys, each row with its ordinal as a last column. Within a
// partition the reference is loaded a block at a time, as much as fits, and all the partition's input is probed against
// each block. So a key of any size is handled like any other, and only costs more passes. The joined rows are put back
// in order by the two ordinals.

#include "components/transforms/join/spilled_join.hpp"

namespace rowturn {
namespace {

constexpr size_t kLeastBlockBytes = 64 << 10;

std::span<const int64_t> ordinals_of(const Batch& rows) { return values_of<int64_t>(rows.columns.back()); }

Column same_ordinal(int64_t ordinal, size_t rows) {
  return make_column({Kind::int64}, RawVector<int64_t>(rows, ordinal));
}

}  // namespace

class SpilledJoin::PartitionJoin {
 public:
  PartitionJoin(SpilledJoin& join, Partitioner::Partition reference, Partitioner::Partition input)
      : join_(join), plan_(join.plan_), reference_(std::move(reference)), input_(std::move(input)) {
    for (const SpooledBatch& stored : input_) matched_.emplace_back(stored.rows(), 0);
  }

  void run() {
    while (!reference_.empty()) {
      JoinTable block(plan_, join_.context_);
      load(block);
      for (size_t i = 0; i < input_.size(); ++i) probe(block, input_[i].load(), matched_[i]);
      for (size_t chunk = 0; plan_.kind == JoinKind::full && chunk < block.chunks().size(); ++chunk) {
        const Batch rows = block.unmatched_rows(chunk);
        keep(plan_.without_input(rows), true, same_ordinal(INT64_MAX, rows.rows), rows.columns.back());
      }
    }
    for (size_t i = 0; i < input_.size(); ++i) finish(input_[i], matched_[i]);
  }

 private:
  void load(JoinTable& block) {
    const Run& run = join_.context_.run;
    const size_t room = std::max(run.memory_limit / 4 / run.threads, kLeastBlockBytes);
    const bool checks_keys = plan_.refuses_second_match() && plan_.ranges.empty();
    for (; !reference_.empty() && block.bytes() < room; reference_.pop_front()) {
      const JoinTable::Chunk chunk(reference_.front().load(), plan_);
      if (const auto row = block.add(chunk); row && checks_keys)
        join_.note_second_match(chunk.rows, JoinPlan::Side::reference, *row);
    }
    block.finish();
    for (size_t later = 0; checks_keys && later < reference_.size(); ++later) {
      const JoinTable::Chunk chunk(reference_[later].load(), plan_);
      if (const auto row = block.first_known(chunk))
        join_.note_second_match(chunk.rows, JoinPlan::Side::reference, *row);
    }
  }

  void probe(const JoinTable& block, const Batch& rows, Mask& matched) {
    for (JoinTable::Probe probe(block, rows); !probe.is_done();) {
      join_.context_.run.check_stop();
      JoinTable::Pairs pairs = probe.next(false);
      const bool checks_rows = plan_.refuses_second_match() && !plan_.ranges.empty();
      if (pairs.second_match && checks_rows) join_.note_second_match(rows, JoinPlan::Side::input, *pairs.second_match);
      pairs.keep_if([&](Row row, RowRef /*match*/) {
        const bool had_match = std::exchange(matched[row], 1) != 0;
        if (had_match && checks_rows) join_.note_second_match(rows, JoinPlan::Side::input, row);
        return !had_match || !plan_.needs_one_match();
      });
      if (plan_.kind != JoinKind::anti) keep_pairs(block, rows, pairs);
    }
  }

  void keep_pairs(const JoinTable& block, const Batch& rows, const JoinTable::Pairs& pairs) {
    if (plan_.kind == JoinKind::full) block.mark_matched(pairs.matches);
    RawVector<int64_t> ordinals;
    for (const RowRef match : pairs.matches) ordinals.push_back(ordinals_of(block.chunks()[match.chunk])[match.row]);
    const Batch paired = rows.take(pairs.rows);
    keep(plan_.joined(paired, block.added_columns(pairs.matches)), true, paired.columns.back(),
         make_column({Kind::int64}, std::move(ordinals)));
  }

  void finish(const SpooledBatch& stored, Mask& matched) {
    const size_t matches = std::ranges::count(matched, 1);
    if (plan_.kind == JoinKind::anti) join_.dropped_ += matches;
    if (!plan_.keeps_unmatched_input()) join_.dropped_ += matched.size() - matches;
    if (!plan_.keeps_unmatched_input() || matches == matched.size()) return;
    std::ranges::transform(matched, matched.begin(), std::logical_not());
    const Batch rows = stored.load().where(matched);
    keep(plan_.without_reference(rows), false, rows.columns.back(), same_ordinal(0, rows.rows));
  }

  void keep(Batch rows, bool have_match, const Column& input_ordinals, const Column& reference_ordinals) {
    if (rows.rows == 0) return;
    const std::array<KeyPart, 2> order{{{input_ordinals, {Kind::int64}}, {reference_ordinals, {Kind::int64}}}};
    rows.columns.push_back(make_bools(Mask(rows.rows, have_match ? 1 : 0)));
    rows.columns.push_back(encode_keys(order, rows.rows));
    join_.output_.add_sorted(rows);
  }

  SpilledJoin& join_;
  const JoinPlan& plan_;
  Partitioner::Partition reference_;
  Partitioner::Partition input_;
  std::vector<Mask> matched_;  ///< for each row of the input
};

SpilledJoin::SpilledJoin(const JoinPlan& plan, Context& context)
    : plan_(plan),
      context_(context),
      spool_(context),
      input_{{Partitioner::kFanOut, spool_, context.run}},
      reference_{{Partitioner::kFanOut, spool_, context.run}},
      output_(context) {}

void SpilledJoin::add(JoinPlan::Side side, const Batch& rows, const HashedKeys& keys) {
  Half& half = side == JoinPlan::Side::input ? input_ : reference_;
  Batch numbered = rows;
  numbered.columns.push_back(
      Origins(std::exchange(half.rows, half.rows + static_cast<int64_t>(rows.rows))).column(rows.rows));
  half.partitioner.add(numbered, keys.partition(row_range(0, rows.rows), Partitioner::kFanOut));
}

void SpilledJoin::note_second_match(const Batch& rows, JoinPlan::Side side, Row row) {
  const std::scoped_lock lock(mutex_);
  const int64_t ordinal = ordinals_of(rows)[row];
  if (!second_match_ || ordinal < second_match_->first)
    second_match_ = {ordinal, plan_.describe_second_match(rows, side, row, context_.run.origins)};
}

std::unique_ptr<Source> SpilledJoin::join() {
  std::vector<Partitioner::Partition> references = reference_.partitioner.finish();
  std::vector<Partitioner::Partition> inputs = input_.partitioner.finish();
  context_.run.parallel_for(inputs.size(), [&](size_t part) {
    PartitionJoin(*this, std::move(references[part]), std::move(inputs[part])).run();
  });
  if (second_match_) fail("{}", second_match_->second);
  return output_.read([this](const Sorter::Slice& slice, Work& work) { give(slice.rows(), work); });
}

void SpilledJoin::give(Batch sorted, Work& work) const {
  const Mask has_match = bools_of(sorted.columns.back());
  sorted.columns.pop_back();
  work.input = sorted.with({sorted.columns.begin(), sorted.columns.begin() + std::ssize(plan_.input)});
  for (size_t row = 0; plan_.is_lookup && row < sorted.rows; ++row) {
    if (has_match[row] == 0) plan_.report_miss(work.input, row, work.faults);
  }
  work.emit(std::move(sorted.columns));
}

}  // namespace rowturn
