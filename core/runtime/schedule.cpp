#include "core/runtime/schedule.hpp"

#include <chrono>

namespace rowturn {
namespace {

using Clock = std::chrono::steady_clock;

/// Runs a step of `stage`, and adds its time to one of the node's clocks.
template <class Step>
int64_t timed(const Stage& stage, std::atomic<int64_t> Ledger::* clock, Step step) {
  const auto start = Clock::now();
  on_behalf_of(*stage.context, std::ref(step));
  const int64_t nanos = (Clock::now() - start).count();
  (stage.ledger->*clock).fetch_add(nanos, std::memory_order_relaxed);
  return nanos;
}

ChunkSizer sizer_for(const Segment& segment, const Run& run) {
  std::vector<double> growth(segment.slots, 1);
  double cells = 1;
  size_t width = 1;
  bool kept = false;
  for (const Stage& stage : segment.stages) {
    const double rows = growth[stage.input_slot] * static_cast<double>(stage.op->expansion);
    std::fill_n(&growth[stage.first_output_slot], stage.output_names.size(), rows);
    kept = kept || (!run.host_inputs.empty() && run.host_outputs.contains(stage.context->node));
    if (stage.op->outputs.empty()) continue;
    if (dynamic_cast<const Gatherer*>(stage.op) == nullptr) width = std::max(width, stage.op->outputs[0].size());
    cells = std::max(cells, rows * static_cast<double>(stage.op->outputs[0].size()));
  }
  return {run.batch_rows, cells, width, kept};
}

}  // namespace

Schedule::Schedule(const Segment& segment, Run& run)
    : segment_(segment), run_(run), sizer_(sizer_for(segment, run)), last_reader_(segment.slots) {
  // A level is a parallel phase, and then an ordered phase for each lane. A stage with lanes spans two levels.
  std::vector<std::vector<Phase>> levels;
  const auto steps = [&](size_t level, size_t phase) -> auto& {
    levels.resize(std::max(levels.size(), level + 1));
    while (levels[level].size() <= phase) levels[level].push_back({.ordered = !levels[level].empty()});
    return levels[level][phase].steps;
  };
  std::vector<size_t> ready(segment.slots);
  for (size_t index = 0; index < segment.stages.size(); ++index) {
    const Stage& stage = segment.stages[index];
    size_t level = ready[stage.input_slot];
    last_reader_[stage.input_slot] = index;
    steps(level, 0).emplace_back([this, index](Parcel& parcel) { process(parcel, index); });
    for (size_t lane = 0; lane < stage.op->lanes; ++lane) {
      steps(level, lane + 1);
      levels[level][lane + 1].nodes += (levels[level][lane + 1].nodes.empty() ? "" : ", ") + stage.context->node;
      steps(level, lane + 1).emplace_back([&stage, index, lane](Parcel& parcel) {
        for (Work& work : parcel.works[index]) {
          work.nanos += timed(stage, &Ledger::serial_nanos, [&] { stage.op->in_order(work, lane); });
        }
      });
    }
    level += stage.op->lanes > 0 ? 1 : 0;
    steps(level, 0).emplace_back([this, index](Parcel& parcel) { hand_on(parcel, index); });
    steps(level, 1).emplace_back([&stage, index](Parcel& parcel) {
      for (const Receipt& receipt : parcel.receipts[index]) {
        on_behalf_of(*stage.context, [&] { stage.ledger->enter(receipt, stage.context->policy); });
      }
    });
    std::fill_n(&ready[stage.first_output_slot], stage.output_names.size(), level);
  }
  for (auto& level : levels) std::ranges::move(level, std::back_inserter(phases_));
  phases_.back().steps.emplace_back([this](Parcel& parcel) {
    sizer_.learn(parcel.source_rows, parcel.heaviest);
    if (segment_.after_chunk) segment_.after_chunk();
  });
}

Work Schedule::new_work(const Stage& stage) const {
  Work work;
  work.inlet = stage.inlet;
  work.faults = Faults(stage.context->policy);
  work.outputs.resize(stage.output_names.size() - 1);
  return work;
}

Source::Cut Schedule::cut(Parcel& parcel) {
  parcel.slots.resize(segment_.slots);
  parcel.works.resize(segment_.stages.size());
  parcel.receipts.resize(segment_.stages.size());
  const Stage& stage = segment_.stages.front();
  Work work = new_work(stage);
  auto cut = Source::Cut::end;
  timed(stage, &Ledger::serial_nanos, [&] {
    run_.check_stop();
    cut = static_cast<Source*>(stage.op)->cut(work, sizer_.rows());
  });
  if (cut == Source::Cut::chunk) parcel.works[0].push_back(std::move(work));
  parcel.last = cut == Source::Cut::end;
  return cut;
}

void Schedule::resume() {
  const Stage& stage = segment_.stages.front();
  timed(stage, &Ledger::parallel_nanos, [&] { static_cast<Source*>(stage.op)->resume(); });
}

bool Schedule::reads_ahead() const { return static_cast<Source*>(segment_.stages.front().op)->read_ahead != nullptr; }

void Schedule::read_ahead() {
  const Stage& stage = segment_.stages.front();
  timed(stage, &Ledger::parallel_nanos, static_cast<Source*>(stage.op)->read_ahead);
}

void Schedule::process(Parcel& parcel, size_t index) const {
  const Stage& stage = segment_.stages[index];
  std::vector<Work>& works = parcel.works[index];
  if (index > 0) {
    std::vector<Batch>& batches = parcel.slots[stage.input_slot];
    for (const Batch& batch : batches) works.emplace_back(new_work(stage)).input = batch;
    if (last_reader_[stage.input_slot] == index) batches.clear();
    if (parcel.last && stage.ends_with != nullptr && stage.op->lanes > 0) {
      works.emplace_back(new_work(stage)).input = Batch::empty(*stage.ends_with);
      works.back().last = true;
    }
  }
  for (Work& work : works) work.nanos += timed(stage, &Ledger::parallel_nanos, [&] { stage.op->process(work); });
}

void Schedule::hand_on(Parcel& parcel, size_t index) const {
  const Stage& stage = segment_.stages[index];
  size_t bytes = 0;
  for (Work& work : std::exchange(parcel.works[index], {})) {
    work.nanos += timed(stage, &Ledger::parallel_nanos, [&] {
      if (stage.op->lanes > 0) stage.op->complete(work);
      if (stage.counts == Stage::Counts::nothing) return;
      Receipt& receipt = parcel.receipts[index].emplace_back(Receipt::of(work, *stage.context));
      if (stage.counts == Stage::Counts::source) receipt.rows_in += work.dropped;
      if (stage.counts == Stage::Counts::output) receipt.rows_in = 0;
    });
    for (size_t output = 0; output < work.outputs.size(); ++output) {
      const Batch& batch = work.outputs[output];
      if (batch.rows == 0) continue;
      if (index == 0) parcel.source_rows += batch.rows;
      if (stage.counts != Stage::Counts::nothing) {
        stage.context->log->trace("batch {} of {}: {} rows in {} us", parcel.sequence, stage.output_names[output],
                                  batch.rows, work.nanos / 1000);
      }
      const size_t slot = stage.first_output_slot + output;
      if (last_reader_[slot] == 0) continue;
      bytes += batch.weight();
      for (size_t first = 0; first < batch.rows; first += run_.batch_rows) {
        parcel.slots[slot].push_back(batch.slice(first, std::min(run_.batch_rows, batch.rows - first)));
      }
    }
  }
  parcel.heaviest = std::max(parcel.heaviest, bytes);
}

void on_behalf_of(const Context& context, const std::function<void()>& step) {
  const auto named = [&](RunError error) {
    if (error.node.empty()) error.node = context.node;
    return error;
  };
  try {
    step();
  } catch (const RunError& error) {
    throw named(error);
  } catch (const PackageError& error) {
    Problems problems;
    problems.absorb(error, context.node);
    problems.raise();
  } catch (const std::bad_alloc&) {
    throw named(RunError("the system has no more memory; lower --memory to spill sooner"));
  } catch (const std::exception& error) {
    throw named(RunError(error.what()));
  }
}

}  // namespace rowturn
