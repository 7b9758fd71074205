#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "core/io/file.hpp"

namespace rowturn {

class Secrets;

/// Writes what each thread did as Chrome trace events, which Perfetto opens. Safe on any thread.
class Trace {
 public:
  /// Numbers a task, from 1.
  using Id = uint64_t;

  /// Times one task on this thread, from now until `finish` or its end. It does nothing without a trace.
  class Task {
   public:
    /// `node` and `step` must outlive it. An id of 0 in `waited_for` stands for no task.
    Task(Trace* trace, std::string_view node, std::string_view step, std::vector<Id> waited_for);
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task() { finish(); }

    Id finish();

   private:
    friend class Trace;
    void begin();
    Id write_event();

    Trace* trace_;
    std::string_view node_;
    std::string_view step_;
    std::vector<Id> waited_for_;
    Task* outer_ = nullptr;
    std::chrono::nanoseconds start_{};
    std::chrono::nanoseconds cpu_start_{};
  };

  /// Divides this thread's task in two, around a time in which it waits for other tasks.
  class Wait {
   public:
    explicit Wait(Trace* trace);
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait();

    Id before = 0;  ///< the first part
    std::string_view node;
    std::vector<Id> awaited;  ///< what the second part waits for, beside the first

   private:
    Task* task_ = nullptr;
  };

  Trace(const std::string& path, const Secrets& secrets);
  ~Trace();
  /// Throws if the file could not be written.
  void flush();

 private:
  struct Thread {
    size_t number;
    Task* task = nullptr;
  };

  Thread& this_thread();

  File file_;
  const Secrets& secrets_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::map<std::thread::id, Thread> threads_;
  Id last_id_ = 0;
  std::string unwritten_ = "[";
  std::exception_ptr failure_;
};

}  // namespace rowturn
