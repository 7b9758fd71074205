#pragma once

#include <spdlog/fwd.h>

#include <atomic>
#include <stop_token>

#include <rowturn/summary.hpp>
#include "core/operator/host.hpp"

namespace rowturn {

/// Worker threads that runs share. Each run has the thread that called it, and takes as many of these as are free when
/// it starts, so no run ever waits for another.
class ThreadBudget {
 public:
  explicit ThreadBudget(size_t workers) : free_(workers) {}

 private:
  friend class Session;
  std::atomic<size_t> free_;
};

/// The settings of one run.
struct RunOptions {
  Json parameters = Json::object();        ///< in place of the package's defaults
  std::map<std::string, std::string> set;  ///< the same, as text from a command line

  /// For each `host_source`, by its id. A reader is called from one thread of the run's own, a little ahead of need;
  /// the run returns only after its last call has. Its batches are not copied.
  std::map<std::string, std::shared_ptr<arrow::RecordBatchReader>> inputs;
  /// For each `host_sink`, by its id; or for any other output by its name, which then counts as read.
  std::map<std::string, HostOutput> outputs;

  size_t threads = 0;  ///< the most; 0 for one on each core
  std::shared_ptr<ThreadBudget> budget;
  size_t memory = 0;              ///< bytes that waiting nodes may hold; 0 for half of what the process may use
  std::filesystem::path scratch;  ///< empty for the system's temporary folder
  size_t batch_rows = 0;          ///< the most rows in a batch; 0 for 65,536

  std::shared_ptr<spdlog::logger> logger;  ///< its level and sinks are used; null for no log
  std::stop_token stop;
  /// Called from one thread at a time: about ten times a second, and once at the end, also of a run that fails.
  std::function<void(const Summary&)> progress;
  bool strict = false;          ///< a warning fails the run
  std::filesystem::path trace;  ///< where to write each task as a Chrome trace event; empty for nowhere
  /// For a host that has its own names for options. It may be called from any thread.
  SettingSpeller spell_setting;
};

}  // namespace rowturn
