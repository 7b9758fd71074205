#pragma once

#include "core/base/workers.hpp"
#include "core/runtime/trace.hpp"

namespace rowturn {

/// The threads of one run: a oneTBB arena.
class ThreadPool : public Workers {
 public:
  ThreadPool(size_t threads, Trace* of_run);
  ~ThreadPool() override;

  /// Calls `body` as one of the threads.
  void execute(const std::function<void()>& body);
  void parallel_for(size_t count, const std::function<void(size_t)>& body) override;
  std::shared_ptr<Task> spawn(std::move_only_function<void()> body) override;
  /// After this, no task refers to an operator any longer.
  void wait_for_tasks();

  Trace* const trace;  ///< may be null

 private:
  class Spawned;
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

/// The most threads that oneTBB gives the process: one for each core, unless the host has changed that.
size_t default_threads();

/// Changes that number for as long as the result lives. It holds for the whole process, so only a host may do it.
std::shared_ptr<void> allow_threads(size_t threads);

}  // namespace rowturn
