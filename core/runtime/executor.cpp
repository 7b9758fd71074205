// Runs a pipeline. A fixed number of morsels go round: each is cut from the source, walks the tree of stages depth
// first, is counted, and is cut again. A thread takes a morsel as far as it can, so that its rows stay in one core's
// cache. Every step that must see the morsels in order has a gate: the source's cut, each `in_order`, each lane, and
// the counting. A morsel that comes to a gate too early is parked, and its thread takes up other work; the morsel
// before it sends it on. The oldest morsel never waits, so nothing can deadlock.
//
// Output that is large, or that an operator gives in parts, goes down the tree piece by piece. The morsel then keeps
// its turn at the gates below until its final piece, which bounds memory and keeps the order.
//
// A morsel that fails passes no more gates, so no ordered step sees a gap. Its failure is thrown when it is counted.

#include "core/runtime/chunk_sizer.hpp"
#include "core/runtime/flow_graph.hpp"
#include "core/runtime/gate.hpp"
#include "core/runtime/morsel.hpp"
#include "core/runtime/thread_pool.hpp"

namespace rowturn {
namespace {

/// A morsel with more uncounted batches than this, beside one for each stage, waits to be counted.
constexpr size_t kMostUncounted = 64;

class Executor {
 public:
  /// With `ends`, there is one morsel, which holds no chunk.
  Executor(const Pipeline& pipeline, Run& run, ThreadPool& pool, bool ends)
      : pipeline_(pipeline),
        run_(run),
        pool_(pool),
        ends_(ends),
        sizer_(pipeline, run),
        morsels_(ends ? 1 : sizer_.most_morsels()) {
    going_on_ = graph_.add_node([this](Morsel& morsel) { advance(morsel); });
    cutting_ = &add_step(!ends && pipeline.stages[0].op->traits.blocks, std::bind_front(&Executor::cut, this));
    counting_ = &add_step(false, std::bind_front(&Executor::count, this));
    for (const Stage& stage : pipeline.stages) add_steps_of(stage);
  }

  void run() {
    Trace::Wait waiting(pool_.trace);
    for (size_t number = 0; number < morsels_.size(); ++number) {
      morsels_[number].number = number;
      morsels_[number].awaited_tasks = {waiting.before};
      morsels_[number].open_turns = 1;
      cutting_->gate.enter(number, morsels_[number]);
    }
    graph_.send(cutting_->node, morsels_[0]);
    graph_.wait();
    if (failure_) pool_.wait_for_tasks();
    waiting.awaited = {cutting_->last_task, counting_->last_task};
    if (failure_) std::rethrow_exception(failure_);
    // A stranded morsel would let the graph end as if all were well.
    if (!source_ended_ || morsels_counted_ != morsels_cut_) fail("internal error: a chunk was lost");
  }

 private:
  /// A step that takes morsels in order. Its body returns whether the morsel is done with it.
  struct OrderedStep {
    Gate<Morsel> gate;
    std::function<bool(Morsel&, OrderedStep&)> body;
    bool blocks;
    FlowGraph::Node node = 0;
    Trace::Id last_task = 0;
  };
  using Steps = std::span<OrderedStep* const>;

  struct StageSteps {
    std::vector<OrderedStep*> in_order;  ///< one or none
    std::vector<OrderedStep*> lanes;
  };

  OrderedStep& add_step(bool blocks, decltype(OrderedStep::body) body) {
    OrderedStep& step = *steps_.emplace_back(new OrderedStep{Gate<Morsel>(morsels_.size()), std::move(body), blocks});
    const auto take = [this, &step](Morsel& morsel) { return take_turn(morsel, step); };
    step.node = blocks ? graph_.add_blocking_node(take, going_on_) : graph_.add_node([this, take](Morsel& morsel) {
      if (take(morsel)) advance(morsel);
    });
    return step;
  }

  void add_steps_of(const Stage& stage) {
    const auto step_that = [&](bool blocks, std::string_view name, auto call) {
      return &add_step(blocks, [this, &stage, name, call](Morsel& morsel, OrderedStep& step) {
        Visit& visit = morsel.visits.back();
        return attempt(morsel, stage, name, &step, [&] { call(visit.work); }) && visit.is_final;
      });
    };
    StageSteps& steps = steps_by_stage_.emplace_back();
    if (ends_ && steps_by_stage_.size() == 1) return;
    Operator& op = *stage.op;
    const bool blocks = op.traits.blocks && (op.as_source() == nullptr || stage.counts == Stage::Counts::output);
    if (op.traits.ordered)
      steps.in_order.push_back(step_that(blocks, "in_order", [&op](Work& work) { op.in_order(work); }));
    for (size_t lane = 0; lane < op.traits.lanes; ++lane) {
      steps.lanes.push_back(step_that(false, "lane", [&op, lane](Work& work) { op.in_lane(work, lane); }));
    }
  }

  // Gates.

  /// Takes a morsel as far as this thread can.
  void advance(Morsel& morsel) {
    while (true) {
      const Steps steps = work_up_to_gates(morsel);
      if (steps.empty() || !take_turns(morsel, steps)) return;
    }
  }

  /// Brings a morsel to the gates of several steps at once. False if another thread will take it on from there.
  bool take_turns(Morsel& morsel, Steps steps) {
    const size_t number = morsel.number;
    morsel.open_turns = steps.size();
    OrderedStep* own = nullptr;
    for (OrderedStep* step : steps) {
      if (!step->gate.enter(number, morsel)) continue;
      if (own == nullptr && !step->blocks) {
        own = step;
      } else {
        graph_.send(step->node, morsel);
      }
    }
    return own != nullptr && take_turn(morsel, *own);
  }

  /// Returns whether this was the last of the morsel's open turns.
  bool take_turn(Morsel& morsel, OrderedStep& step) {
    const size_t number = morsel.number;
    if (step.body(morsel, step)) pass(step, number);
    if (--morsel.open_turns > 0) return false;
    end_tasks(morsel);
    return true;
  }

  void pass(OrderedStep& step, size_t number) {
    if (Morsel* next = step.gate.pass(number)) graph_.send(step.node, *next);
  }

  // Steps.

  /// Runs a step of a stage, `ordered` or not, and charges it to the node. Returns whether it went well.
  template <class Body>
  bool attempt(Morsel& morsel, const Stage& stage, std::string_view name, OrderedStep* ordered, Body body) {
    std::vector<Trace::Id> awaited;
    if (pool_.trace != nullptr) awaited = morsel.awaited_tasks;
    if (pool_.trace != nullptr && ordered != nullptr) awaited.push_back(ordered->last_task);
    Trace::Task task(pool_.trace, stage.context->node, name, std::move(awaited));
    const auto start = std::chrono::steady_clock::now();
    std::exception_ptr error;
    try {
      on_behalf_of(*stage.context, std::ref(body));
    } catch (...) {
      error = std::current_exception();
    }
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
    const bool is_serial = ordered != nullptr && name != "lane";
    (is_serial ? stage.stats->serial_nanos : stage.stats->parallel_nanos) += time.count();
    const Trace::Id id = task.finish();

    const std::scoped_lock lock(morsel.mutex);
    if (!morsel.visits.empty()) morsel.visits.back().time += time;
    if (id != 0) morsel.ended_tasks.push_back(id);
    if (ordered == nullptr) end_tasks(morsel);
    if (ordered != nullptr) ordered->last_task = id;
    if (error && !morsel.error) morsel.error = error;
    if (error) morsel.has_failed = true;
    return !error;
  }

  static void end_tasks(Morsel& morsel) {
    if (!morsel.ended_tasks.empty()) morsel.awaited_tasks = std::exchange(morsel.ended_tasks, {});
  }

  bool cut(Morsel& morsel, OrderedStep& step) {
    const Stage& stage = pipeline_.stages[0];
    morsel.state = Morsel::State::flowing;
    morsel.bytes_by_stage.assign(pipeline_.stages.size(), 0);
    Visit& visit = morsel.visits.emplace_back(new_visit(0, true));
    bool has_chunk = false;
    const bool went_well = attempt(morsel, stage, "cut", &step, [&] {
      run_.check_stop();
      has_chunk = !ends_ && stage.op->as_source()->cut(visit.work, sizer_.chunk());
    });
    source_ended_ = went_well && !has_chunk;
    if (ends_) visit.next = Visit::Step::hand_on;
    if (source_ended_ && !ends_) {
      morsel.state = Morsel::State::retired;
    } else {
      ++morsels_cut_;
    }
    return has_chunk;
  }

  bool count(Morsel& morsel, OrderedStep& step) {
    const bool is_done = morsel.visits.empty();
    std::vector<Trace::Id> awaited;
    if (pool_.trace != nullptr) (awaited = morsel.awaited_tasks).push_back(step.last_task);
    Trace::Task task(pool_.trace, {}, "count", std::move(awaited));
    try {
      for (const auto& [index, batch] : morsel.uncounted) {
        const Stage& stage = pipeline_.stages[index];
        on_behalf_of(*stage.context, [&] { stage.stats->add(batch, stage.context->policy); });
      }
      if (morsel.error) std::rethrow_exception(morsel.error);
      run_.check_stop();
      if (pipeline_.after_chunk) pipeline_.after_chunk();
    } catch (...) {
      failure_ = std::current_exception();
      run_.stopping.request_stop();  // for a source that waits
      morsel.state = Morsel::State::retired;
      return false;
    }
    if ((step.last_task = task.finish()) != 0) morsel.ended_tasks = {step.last_task};
    morsel.uncounted.clear();
    morsel.wants_counting = false;
    morsel.is_oldest = !is_done;
    if (!is_done) return false;
    ++morsels_counted_;
    sizer_.learn(std::exchange(morsel.source_rows, 0), std::ranges::max(morsel.bytes_by_stage));
    morsel.number += morsels_.size();
    morsel.state = ends_ ? Morsel::State::retired : Morsel::State::uncut;
    return true;
  }

  // The walk through the stages.

  /// Runs the morsel's unordered steps until it needs ordered ones, which it returns. None if it is retired.
  Steps work_up_to_gates(Morsel& morsel) {
    using enum Visit::Step;
    if (morsel.state == Morsel::State::retired) return {};
    if (morsel.state == Morsel::State::uncut) return {&cutting_, 1};
    while (!morsel.visits.empty() && !morsel.has_failed && !morsel.wants_counting) {
      Visit& visit = morsel.visits.back();
      const StageSteps& steps = steps_by_stage_[visit.stage];
      switch (visit.next) {
        case process: start_visit(morsel); break;
        case in_order:
          visit.next = in_lanes;
          if (!steps.in_order.empty()) return steps.in_order;
          break;
        case in_lanes:
          visit.next = complete;
          if (!steps.lanes.empty()) return steps.lanes;
          break;
        case complete:
        case resume: make_output(morsel); break;
        case hand_on: hand_on_piece(morsel); break;
      }
    }
    return {&counting_, 1};
  }

  Visit new_visit(size_t index, bool is_final) const {
    const Stage& stage = pipeline_.stages[index];
    Visit visit{.stage = index, .is_final = is_final};
    visit.work.inlet = stage.inlet;
    visit.work.faults = Faults(stage.context->policy);
    visit.work.outputs.resize(stage.output_names.size() - 1);
    return visit;
  }

  void start_visit(Morsel& morsel) {
    Visit& visit = morsel.visits.back();
    const Stage& stage = pipeline_.stages[visit.stage];
    bool too_large = false;
    attempt(morsel, stage, "process", nullptr, [&] {
      // Only the oldest morsel may make a single huge value, so that there is one at a time.
      visit.work.faults.may_divide_batch = visit.stage > 0 && (visit.work.input.rows > 1 || !morsel.is_oldest);
      try {
        stage.op->process(visit.work);
      } catch (const BatchTooLarge&) {
        too_large = true;
      }
      visit.work.faults.may_divide_batch = false;
    });
    visit.next = Visit::Step::in_order;
    if (too_large) divide_visit(morsel);
  }

  void divide_visit(Morsel& morsel) const {
    const Visit whole = std::move(morsel.visits.back());
    morsel.visits.pop_back();
    const Batch& rows = whole.work.input;
    const size_t half = rows.rows / 2;
    morsel.visits.emplace_back(new_visit(whole.stage, whole.is_final)).work.input = rows.slice(half, rows.rows - half);
    if (half > 0) morsel.visits.emplace_back(new_visit(whole.stage, false)).work.input = rows.slice(0, half);
    morsel.wants_counting = true;
  }

  void make_output(Morsel& morsel) {
    Visit& visit = morsel.visits.back();
    const Stage& stage = pipeline_.stages[visit.stage];
    const bool resumes = std::exchange(visit.next, Visit::Step::hand_on) == Visit::Step::resume;
    Work& work = visit.work;
    attempt(morsel, stage, resumes ? "resume" : "complete", nullptr, [&] {
      resumes ? stage.op->resume(work) : stage.op->complete(work);
      if (stage.counts != Stage::Counts::nothing) note_stats(morsel, visit, resumes);
      visit.output_bytes.assign(stage.output_names.size(), 0);
      for (const Stage::Reader& reader : stage.readers) {
        size_t& bytes = visit.output_bytes[reader.output];
        if (bytes == 0 && reader.output < work.outputs.size())
          morsel.bytes_by_stage[visit.stage] += bytes = work.outputs[reader.output].byte_size();
      }
    });
    for (size_t output = 0; output < work.outputs.size(); ++output) {
      const size_t rows = work.outputs[output].rows;
      if (visit.stage == 0) morsel.source_rows += rows;
      if (rows == 0 || stage.counts == Stage::Counts::nothing) continue;
      stage.context->log->trace("batch {} of {}: {} rows in {} us", morsel.number, stage.output_names[output], rows,
                                visit.time.count() / 1000);
    }
    if (work.has_more) return;
    // The stages below can use the memory of the input and the state.
    std::vector<Batch> outputs = std::move(work.outputs);
    (work = {}).outputs = std::move(outputs);
  }

  void note_stats(Morsel& morsel, Visit& visit, bool resumes) const {
    const Stage& stage = pipeline_.stages[visit.stage];
    BatchStats& stats = morsel.uncounted.emplace_back(visit.stage, BatchStats::of(visit.work, *stage.context)).second;
    if (stage.counts == Stage::Counts::source) {
      stats.rows_in += stats.dropped;
    } else if (stage.counts == Stage::Counts::output || resumes) {
      stats.rows_in = 0;
    }
    if (stats.fails) morsel.has_failed = true;
    if (morsel.uncounted.size() > pipeline_.stages.size() + kMostUncounted) morsel.wants_counting = true;
  }

  /// Starts the next visit below the current one, or ends that.
  void hand_on_piece(Morsel& morsel) {
    Visit& visit = morsel.visits.back();
    const Stage& stage = pipeline_.stages[visit.stage];
    if (visit.reader == stage.readers.size()) return end_output(morsel);

    const auto [index, output] = stage.readers[visit.reader];
    const Stage& reader = pipeline_.stages[index];
    const size_t rows = output < visit.work.outputs.size() ? visit.work.outputs[output].rows : 0;
    const bool is_final_output = visit.is_final && !visit.work.has_more;
    const bool owes_end = ends_ && is_final_output && reader.ends_with != nullptr && reader.op->traits.ordered;

    Visit below = new_visit(index, false);
    const bool has_rows = visit.row < rows;
    if (has_rows) {
      const Batch& batch = visit.work.outputs[output];
      below.work.input = batch.slice(visit.row, sizer_.rows_that_fit(batch, visit.output_bytes[output], visit.row));
      visit.row += below.work.input.rows;
    } else if (owes_end) {
      below.work.input = Batch::empty(*reader.ends_with);
      below.work.last = true;
    } else {
      below.next = Visit::Step::hand_on;  // only to give up its turns, here and further down
    }
    if (visit.row == rows && !(has_rows && owes_end)) {
      below.is_final = is_final_output;
      ++visit.reader;
      visit.row = 0;
    }
    if (below.next == Visit::Step::hand_on && !below.is_final) return;
    if (below.next == Visit::Step::hand_on) give_up_turns(morsel, index);
    if (visit.reader == stage.readers.size() && !visit.work.has_more) morsel.visits.pop_back();
    morsel.visits.push_back(std::move(below));
  }

  void end_output(Morsel& morsel) const {
    Visit& visit = morsel.visits.back();
    if (!std::exchange(visit.work.has_more, false)) return morsel.visits.pop_back();
    Visit fresh = new_visit(visit.stage, visit.is_final);
    visit.work.faults = std::move(fresh.work.faults);
    visit.work.outputs = std::move(fresh.work.outputs);
    visit.work.checks.clear();
    visit.work.dropped = 0;
    visit.reader = 0;
    visit.next = Visit::Step::resume;
  }

  void give_up_turns(const Morsel& morsel, size_t stage) {
    for (OrderedStep* step : steps_by_stage_[stage].in_order) pass(*step, morsel.number);
    for (OrderedStep* step : steps_by_stage_[stage].lanes) pass(*step, morsel.number);
  }

  const Pipeline& pipeline_;
  Run& run_;
  ThreadPool& pool_;
  bool ends_;
  ChunkSizer sizer_;
  std::vector<Morsel> morsels_;
  std::vector<std::unique_ptr<OrderedStep>> steps_;
  std::vector<StageSteps> steps_by_stage_;
  OrderedStep* cutting_;
  OrderedStep* counting_;
  FlowGraph graph_;
  FlowGraph::Node going_on_;

  // Only `cut` changes these,
  bool source_ended_ = false;
  size_t morsels_cut_ = 0;
  // and only `count` these.
  size_t morsels_counted_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_chunks(const Pipeline& pipeline, Run& run, ThreadPool& pool) { Executor(pipeline, run, pool, false).run(); }

void run_end(const Pipeline& pipeline, Run& run, ThreadPool& pool) { Executor(pipeline, run, pool, true).run(); }

}  // namespace rowturn
