#include "core/runtime/trace.hpp"

#include <fmt/ranges.h>

#include <ctime>

#include "core/operator/context.hpp"

namespace rowturn {
namespace {

constexpr size_t kTraceBlock = 64 << 10;

/// Unlike the time on the wall, this does not depend on how many threads share a core.
std::chrono::nanoseconds thread_cpu_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

double in_micros(std::chrono::nanoseconds time) { return static_cast<double>(time.count()) / 1000; }

}  // namespace

Trace::Trace(const std::string& path, const Secrets& secrets) : file_(File::open_to_stream(path)), secrets_(secrets) {}

Trace::~Trace() {
  try {
    file_.write(unwritten_ + "\n]\n");
  } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): the run is decided by now
  }
}

void Trace::flush() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  file_.write(std::exchange(unwritten_, {}));
}

Trace::Thread& Trace::this_thread() {
  const std::scoped_lock lock(mutex_);
  return threads_.try_emplace(std::this_thread::get_id(), threads_.size() + 1).first->second;
}

Trace::Task::Task(Trace* trace, std::string_view node, std::string_view step, std::vector<Id> waited_for)
    : trace_(trace), node_(node), step_(step), waited_for_(std::move(waited_for)) {
  if (trace == nullptr) return;
  outer_ = std::exchange(trace->this_thread().task, this);
  begin();
}

void Trace::Task::begin() {
  start_ = std::chrono::steady_clock::now() - trace_->started_;
  cpu_start_ = thread_cpu_time();
}

Trace::Id Trace::Task::finish() {
  if (trace_ == nullptr) return 0;
  const Id id = write_event();
  std::exchange(trace_, nullptr)->this_thread().task = outer_;
  return id;
}

Trace::Id Trace::Task::write_event() {
  const auto cpu = thread_cpu_time() - cpu_start_;
  const auto wall = std::chrono::steady_clock::now() - trace_->started_ - start_;
  const size_t thread = trace_->this_thread().number;
  const std::string node = trace_->secrets_.hide(std::string(node_));
  const auto spelt = [](const std::string& text) {
    return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  std::erase(waited_for_, 0);

  const std::scoped_lock lock(trace_->mutex_);
  const Id id = ++trace_->last_id_;
  trace_->unwritten_ += fmt::format(
      R"({}{{"name":{},"cat":"{}","ph":"X","pid":1,"tid":{},"ts":{:.3f},"dur":{:.3f},"tdur":{:.3f},)"
      R"("args":{{"id":{},"node":{},"waited_for":[{}]}}}})",
      id == 1 ? "\n" : ",\n", spelt(node.empty() ? std::string(step_) : fmt::format("{}: {}", node, step_)), step_,
      thread, in_micros(start_), in_micros(wall), in_micros(cpu), id, spelt(node), fmt::join(waited_for_, ","));
  try {
    if (trace_->unwritten_.size() >= kTraceBlock) trace_->file_.write(std::exchange(trace_->unwritten_, {}));
  } catch (const RunError&) {
    trace_->failure_ = std::current_exception();  // this may be a destructor
  }
  return id;
}

Trace::Wait::Wait(Trace* trace) {
  if (trace != nullptr) task_ = trace->this_thread().task;
  if (task_ == nullptr) return;
  before = task_->write_event();
  node = task_->node_;
}

Trace::Wait::~Wait() {
  if (task_ == nullptr) return;
  awaited.push_back(before);
  task_->waited_for_ = std::move(awaited);
  task_->begin();
}

}  // namespace rowturn
