// The only file that uses oneTBB: the thread pool and the flow graph.

#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <thread>

#include "core/io/channel.hpp"
#include "core/runtime/flow_graph.hpp"
#include "core/runtime/hand_off.hpp"
#include "core/runtime/thread_pool.hpp"

namespace rowturn {

namespace flow = tbb::flow;

struct ThreadPool::Arena {
  tbb::task_arena threads;
  std::mutex mutex;
  std::vector<std::weak_ptr<Spawned>> tasks;
};

class ThreadPool::Spawned : public Task {
 public:
  Spawned(ThreadPool& pool, std::move_only_function<void()> body) : pool_(pool), body_(std::move(body)) {
    const Trace::Wait spawning(pool.trace);
    hand_over(this);
    pool.arena_->threads.execute(
        [&] { group_.run([this, node = spawning.node, spawner = spawning.before] { run(node, spawner); }); });
  }
  ~Spawned() noexcept override { join(); }

  bool is_done() const override { return done_; }

  void wait() override {
    join();
    if (failure_) std::rethrow_exception(failure_);
  }

  void join() {
    if (std::exchange(joined_, true)) return;
    Trace::Wait waiting(pool_.trace);
    pool_.arena_->threads.execute([&] { group_.wait(); });
    take_over(this);
    waiting.awaited = {traced_as_};
  }

 private:
  void run(std::string_view node, Trace::Id spawner) {
    take_over(this);
    Trace::Task task(pool_.trace, node, "task", {spawner});
    try {
      std::exchange(body_, nullptr)();
    } catch (...) {
      failure_ = std::current_exception();
    }
    traced_as_ = task.finish();
    done_ = true;
    hand_over(this);
  }

  ThreadPool& pool_;
  std::move_only_function<void()> body_;
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group group_{context_};
  std::exception_ptr failure_;
  Trace::Id traced_as_ = 0;
  std::atomic<bool> done_ = false;
  bool joined_ = false;
};

ThreadPool::ThreadPool(size_t threads, Trace* of_run)
    : trace(of_run), arena_(std::make_unique<Arena>(static_cast<int>(std::min(threads, default_threads())))) {}

ThreadPool::~ThreadPool() { wait_for_tasks(); }

void ThreadPool::execute(const std::function<void()>& body) { arena_->threads.execute(body); }

void ThreadPool::parallel_for(size_t count, const std::function<void(size_t)>& body) {
  Trace::Wait waiting(trace);
  waiting.awaited.resize(trace == nullptr ? 0 : count);
  std::mutex mutex;
  std::exception_ptr failure;
  std::atomic<size_t> first_failed = count;
  const auto part = [&](size_t index) {
    take_over(&count);
    Trace::Task task(trace, waiting.node, "part", {waiting.before});
    try {
      if (index < first_failed) body(index);
    } catch (...) {
      // The earliest failure is the one that is reported, whichever came first.
      const std::scoped_lock lock(mutex);
      if (index < first_failed) failure = std::current_exception();
      first_failed = std::min<size_t>(first_failed, index);
    }
    if (trace != nullptr) waiting.awaited[index] = task.finish();
    hand_over(&failure);
  };
  hand_over(&count);
  // Isolated, so that a waiting thread takes up no other work, which might wait for this.
  arena_->threads.execute([&] {
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(size_t{0}, count, part, tbb::simple_partitioner()); });
  });
  take_over(&failure);
  if (failure) std::rethrow_exception(failure);
}

std::shared_ptr<Workers::Task> ThreadPool::spawn(std::move_only_function<void()> body) {
  auto task = std::make_shared<Spawned>(*this, std::move(body));
  const std::scoped_lock lock(arena_->mutex);
  std::erase_if(arena_->tasks, [](const auto& other) { return other.expired(); });
  arena_->tasks.push_back(task);
  return task;
}

void ThreadPool::wait_for_tasks() {
  for (const auto& task : std::exchange(arena_->tasks, {})) {
    if (const auto alive = task.lock()) alive->join();
  }
}

size_t default_threads() { return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism); }

std::shared_ptr<void> allow_threads(size_t threads) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

/// A node whose body may block. Its thread starts with the first morsel.
class BlockingNode {
 public:
  BlockingNode(flow::graph& graph, std::function<bool(Morsel&)> body, flow::receiver<Morsel*>& successor)
      : graph_(graph), body_(std::move(body)), exit_(graph, flow::unlimited, [](Morsel*, auto&) {}) {
    flow::make_edge(exit_, successor);
  }
  ~BlockingNode() { queue_.close(); }

  void put(Morsel& morsel) {
    exit_.gateway().reserve_wait();
    queue_.push(&morsel, 0);
    std::call_once(started_, [this] { thread_ = std::jthread([this] { work(); }); });
  }

 private:
  void work() {
    for (std::deque<Morsel*> morsels; !(morsels = queue_.take()).empty();) {
      for (Morsel* morsel : morsels) {
        if (body_(*morsel)) {
          hand_over(morsel);
          exit_.gateway().try_put(morsel);
        }
        hand_over(&graph_);
        exit_.gateway().release_wait();
      }
    }
  }

  flow::graph& graph_;
  std::function<bool(Morsel&)> body_;
  flow::async_node<Morsel*, Morsel*> exit_;
  Channel<Morsel*> queue_{1};
  std::once_flag started_;
  std::jthread thread_;
};

struct FlowGraph::Parts {
  struct Either {
    std::unique_ptr<flow::function_node<Morsel*>> working;
    std::unique_ptr<BlockingNode> blocking;
  };

  flow::graph graph;
  std::vector<Either> nodes;
};

FlowGraph::FlowGraph() : parts_(std::make_unique<Parts>()) {}

FlowGraph::~FlowGraph() {
  while (!parts_->nodes.empty()) parts_->nodes.pop_back();  // each before its successor
}

FlowGraph::Node FlowGraph::add_node(std::function<void(Morsel&)> body) {
  flow::graph& graph = parts_->graph;
  const auto run = [&graph, body = std::move(body)](Morsel* morsel) {
    take_over(morsel);
    body(*morsel);
    hand_over(&graph);
  };
  parts_->nodes.push_back({.working = std::make_unique<flow::function_node<Morsel*>>(graph, flow::unlimited, run)});
  return parts_->nodes.size() - 1;
}

FlowGraph::Node FlowGraph::add_blocking_node(std::function<bool(Morsel&)> body, Node successor) {
  parts_->nodes.push_back(
      {.blocking = std::make_unique<BlockingNode>(parts_->graph, std::move(body), *parts_->nodes[successor].working)});
  return parts_->nodes.size() - 1;
}

void FlowGraph::send(Node node, Morsel& morsel) {
  if (const auto& blocking = parts_->nodes[node].blocking) return blocking->put(morsel);
  hand_over(&morsel);
  parts_->nodes[node].working->try_put(&morsel);
}

void FlowGraph::wait() {
  parts_->graph.wait_for_all();
  take_over(&parts_->graph);
}

}  // namespace rowturn
