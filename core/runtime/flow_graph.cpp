// The only file that uses oneTBB. A segment is one line of nodes, so nothing can be dropped, overtaken or deadlocked:
//
//   cut -> limiter -> parallel phase -> sequencer -> ordered phase -> ... -> ordered phase
//             ^------------------------------------------------------------------'

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <deque>

#include "core/runtime/hand_off.hpp"
#include "core/runtime/schedule.hpp"

namespace rowturn {
namespace {

namespace flow = tbb::flow;
using Message = Parcel*;  ///< owned by the graph, from `next` to `close`

/// Runs chunks until the source pauses or ends, or something fails.
class Burst {
 public:
  Burst(Schedule& schedule, const Run& run, size_t& sequence)
      : schedule_(schedule),
        trace_(run.trace),
        window_(2 * run.threads + 1),
        sequence_(sequence),
        first_(sequence),
        cutter_(graph_, [this](tbb::flow_control& control) { return next(control); }),
        limiter_(graph_, 2 * run.threads + 1),
        closer_(graph_, flow::serial, [this](const Message& parcel) { return close(parcel); }),
        reader_(graph_, [this](const flow::continue_msg&) { read_ahead(); }) {
    flow::make_edge(cutter_, limiter_);
    flow::sender<Message>* tail = &limiter_;
    for (const Schedule::Phase& phase : schedule.phases()) {
      // A serial node does not promise to hand on in order, so every ordered phase has its own sequencer.
      if (phase.ordered) {
        const auto position = [this](const Message& parcel) { return parcel->sequence - first_; };
        tail = &link(*tail, sequencers_.emplace_back(graph_, position));
      }
      const auto body = [steps = body_of(phase)](const Message& parcel) {
        take_over(parcel);
        return steps(parcel);
      };
      tail = &link(*tail, bodies_.emplace_back(graph_, phase.ordered ? flow::serial : flow::unlimited, body));
    }
    link(*tail, closer_);
    flow::make_edge(closer_, limiter_.decrementer());
  }

  /// Returns whether the source has ended.
  bool run() {
    Trace::Wait wait(trace_);
    last_cut_ = last_read_ = wait.before;
    hand_over(&cutter_);
    if (schedule_.reads_ahead()) {
      hand_over(&reader_);
      reader_.try_put({});
    }
    cutter_.activate();
    graph_.wait_for_all();
    take_over(&cutter_);
    take_over(&closer_);
    take_over(&reader_);
    wait.awaited = {last_cut_, last_read_, closed_tasks_.empty() ? 0 : closed_tasks_.back()};
    if (failures_.back()) std::rethrow_exception(failures_.back());
    if (unreadable_) std::rethrow_exception(unreadable_);
    // A stranded message would make wait_for_all return as if all were well.
    if (closed_ != sequence_ - first_) fail("internal error: {} chunks were lost", sequence_ - first_ - closed_);
    return cut_ == Source::Cut::end;
  }

 private:
  template <class Node>
  static Node& link(flow::sender<Message>& from, Node& to) {
    flow::make_edge(from, to);
    return to;
  }

  Message next(tbb::flow_control& control) {
    take_over(&cutter_);
    auto parcel = std::make_unique<Parcel>();
    // An input_node may call again after it was stopped.
    const bool wanted = cut_ == Source::Cut::chunk && !failed_;
    Trace::Id room = 0;
    if (const std::scoped_lock lock(mutex_);
        sequence_ - first_ > window_ && sequence_ - first_ - window_ - 1 < closed_tasks_.size())
      room = closed_tasks_[sequence_ - first_ - window_ - 1];
    Trace::Task task(trace_, {}, "cut", {last_cut_, room});
    if (wanted) attempt(*parcel, [&] { cut_ = schedule_.cut(*parcel); });
    parcel->last_task = last_cut_ = task.finish();
    if (!wanted || cut_ == Source::Cut::pause) {
      control.stop();
      parcel.reset();
    } else {
      parcel->sequence = sequence_++;
      hand_over(parcel.get());
    }
    hand_over(&cutter_);
    return parcel.release();
  }

  void read_ahead() {
    take_over(&reader_);
    try {
      Trace::Task task(trace_, {}, "read ahead", {last_read_});
      schedule_.read_ahead();
      last_read_ = task.finish();
    } catch (...) {
      unreadable_ = std::current_exception();
    }
    hand_over(&reader_);
  }

  template <class Step>
  void attempt(Parcel& parcel, Step step) {
    try {
      step();
    } catch (...) {
      parcel.error = std::current_exception();
      failed_ = true;
    }
  }

  std::function<Message(const Message&)> body_of(const Schedule::Phase& phase) {
    // After a failed chunk, an ordered phase would see a gap in its rows.
    std::exception_ptr& earlier = failures_.emplace_back();
    Trace::Id& last = last_tasks_.emplace_back();
    return [this, &phase, &earlier, &last](const Message& parcel) {
      if (phase.ordered) take_over(&phase);
      Trace::Task task(trace_, phase.nodes, phase.ordered ? "in_order" : "process",
                       {parcel->last_task, phase.ordered ? last : 0});
      if (phase.ordered && earlier) parcel->error = earlier;
      if (!parcel->error) {
        attempt(*parcel, [&] {
          for (const auto& step : phase.steps) step(*parcel);
        });
      }
      parcel->last_task = task.finish();
      if (phase.ordered) last = parcel->last_task;
      if (phase.ordered) earlier = parcel->error;
      if (phase.ordered) hand_over(&phase);
      hand_over(parcel);
      return parcel;
    };
  }

  flow::continue_msg close(Message parcel) {
    take_over(parcel);
    ++closed_;
    if (const std::scoped_lock lock(mutex_); trace_ != nullptr) closed_tasks_.push_back(parcel->last_task);
    delete parcel;
    hand_over(&closer_);
    return {};
  }

  Schedule& schedule_;
  Trace* trace_;
  size_t window_;
  std::mutex mutex_;
  std::vector<Trace::Id> closed_tasks_;
  std::deque<Trace::Id> last_tasks_;
  Trace::Id last_cut_ = 0;
  Trace::Id last_read_ = 0;
  size_t& sequence_;
  size_t first_;
  size_t closed_ = 0;
  Source::Cut cut_ = Source::Cut::chunk;
  std::atomic<bool> failed_ = false;
  std::deque<std::exception_ptr> failures_;  ///< the first that each ordered phase saw

  std::exception_ptr unreadable_;
  flow::graph graph_;
  flow::input_node<Message> cutter_;
  flow::limiter_node<Message> limiter_;
  std::deque<flow::sequencer_node<Message>> sequencers_;
  std::deque<flow::function_node<Message, Message>> bodies_;
  flow::function_node<Message> closer_;
  flow::continue_node<flow::continue_msg> reader_;
};

}  // namespace

void run_segment(const Segment& segment, Run& run) {
  Schedule schedule(segment, run);
  size_t sequence = 0;
  while (!Burst(schedule, run, sequence).run()) schedule.resume();
}

void Run::parallel_for(size_t count, const std::function<void(size_t)>& body) const {
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
  Trace::Wait wait(trace);
  wait.awaited.resize(trace == nullptr ? 0 : count);
  hand_over(&count);
  // Isolated, so that a waiting thread takes up no other chunk, which might wait for this one.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        size_t{0}, count,
        [&](size_t index) {
          take_over(&count);
          try {
            check_stop();
            Trace::Task task(trace, wait.node, "part", {wait.before});
            if (!failed) body(index);
            if (trace != nullptr) wait.awaited[index] = task.finish();
          } catch (...) {
            if (!failed.exchange(true)) failure = std::current_exception();
          }
          hand_over(&failure);
        },
        tbb::simple_partitioner());
  });
  take_over(&failure);
  if (failure) std::rethrow_exception(failure);
}

void with_threads(size_t threads, const std::function<void()>& body) {
  tbb::task_arena(static_cast<int>(std::min(threads, default_threads()))).execute(body);
}

size_t default_threads() { return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism); }

}  // namespace rowturn
