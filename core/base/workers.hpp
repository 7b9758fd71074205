#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

namespace rowturn {

/// The threads of a run, for work beside the steps of a batch.
class Workers {
 public:
  /// A function that runs on whichever thread is free. Destroying it waits for that.
  class Task {
   public:
    virtual ~Task() = default;
    virtual bool is_done() const = 0;
    /// Does other work meanwhile. Throws what the function threw.
    virtual void wait() = 0;
  };

  virtual ~Workers() = default;
  /// Calls `body` for 0 to `count` - 1, and waits.
  virtual void parallel_for(size_t count, const std::function<void(size_t)>& body) = 0;
  /// `body` may call `parallel_for`, but must not wait for another task.
  virtual std::shared_ptr<Task> spawn(std::move_only_function<void()> body) = 0;
};

/// Tasks that run side by side, and whose results are taken in the order in which they were added. One call at a time.
template <class Result>
class TaskQueue {
 public:
  template <class Body>
  void add(Workers& workers, Body body) {
    auto result = std::make_shared<std::optional<Result>>();
    entries_.push_back(
        {result, workers.spawn([result, body = std::move(body)]() mutable { result->emplace(body()); })});
  }

  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  /// Whether `take` would return at once.
  bool is_ready() const { return !empty() && entries_.front().task->is_done(); }

  Result take() {
    const Entry first = std::move(entries_.front());
    entries_.pop_front();
    first.task->wait();
    return std::move(**first.result);
  }

 private:
  struct Entry {
    std::shared_ptr<std::optional<Result>> result;
    std::shared_ptr<Workers::Task> task;
  };
  std::deque<Entry> entries_;
};

}  // namespace rowturn
