#pragma once

#include <spdlog/logger.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>

#include "core/base/memory.hpp"
#include "core/base/warnings.hpp"
#include "core/base/workers.hpp"
#include "core/data/faults.hpp"
#include "core/io/commit.hpp"
#include "core/operator/host.hpp"
#include "core/options/options.hpp"

namespace rowturn {

class Component;

/// Texts that must reach no log, message or report.
class Secrets {
 public:
  void add(std::string secret, std::string shown_as);
  /// Stops hiding a text that was added with this stand-in.
  void reveal(std::string_view shown_as);
  bool empty() const { return secrets_.empty(); }
  std::string hide(std::string text) const;

 private:
  std::vector<std::pair<std::string, std::string>> secrets_;
};

/// The names behind origins. Safe on any thread.
class SourceNames {
 public:
  /// Registers a file or other source, and returns the origin of its line 0.
  Origin add(std::string name);
  /// As in "orders.csv, line 4".
  std::string describe(Origin origin) const { return before_line(origin) + std::to_string(line_of(origin)); }
  std::string before_line(Origin origin) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> names_;
};

/// What all the nodes of one run share.
struct Run {
  static constexpr size_t kMostBatchRows = size_t{1} << 20U;

  size_t threads = 1;
  size_t memory_limit = SIZE_MAX;
  size_t batch_rows = 65'536;
  std::filesystem::path scratch;
  std::stop_source stopping;  ///< for the host, and for a failure
  std::stop_token stop = stopping.get_token();
  std::shared_ptr<spdlog::logger> log;
  Json parameters = Json::object();
  std::chrono::system_clock::time_point started = std::chrono::system_clock::now();
  std::vector<std::filesystem::path> files_written;
  /// What the embedding program supplies and takes, by node id.
  std::map<std::string, std::shared_ptr<arrow::RecordBatchReader>> host_inputs;
  std::map<std::string, HostOutput> host_outputs;
  std::mutex host_turn;  ///< a host is called for one output at a time
  Secrets secrets;
  SettingSpeller spell_setting;
  Workers* workers = nullptr;  ///< null while a package is only checked
  /// The id and component of every node, bound or not, for components that must act together.
  std::vector<std::pair<std::string, const Component*>> components;
  /// False while a package is only checked, so that a sink leaves its destination alone.
  bool executes = false;
  bool strict = false;  ///< a warning fails the run

  SourceNames origins;
  MemoryCounter memory;
  Commit commit;

  /// A node's message as it is shown: in the host's terms, and without secrets.
  std::string words(std::string_view node, const Diagnostic& message) const;
  /// Throws if the run has been asked to stop. Anything that loops or waits for long calls this.
  void check_stop() const;
  /// Calls `body` for 0 to `count` - 1 on the run's threads, and waits.
  void parallel_for(size_t count, const std::function<void(size_t)>& body) const;
};

/// One node's view of its run. It outlives the node's operators.
struct Context {
  Context(Run& of_run, std::string node_id, const ErrorPolicy& on_error);

  /// State this small is part of the working memory, whatever the limit.
  static constexpr size_t kWorkingMemory = size_t{4} << 20U;

  Run& run;
  std::string node;
  ErrorPolicy policy;
  std::shared_ptr<spdlog::logger> log;    ///< named after the node
  std::vector<bool> outputs_read;         ///< the regular output, then the named ones
  const Schema* error_columns = nullptr;  ///< once the node is bound
  MemoryCounter memory;
  std::atomic<size_t> scratch_bytes = 0;
  /// How far a source has come, where it knows.
  std::atomic<size_t> bytes_done = 0;
  std::atomic<size_t> bytes_total = 0;
  std::atomic<size_t> lines_skipped = 0;  ///< by a source, as titles or footers

  MemoryReservation hold() { return {memory, run.memory}; }
  /// How much this node may hold now. Each node gets a share, even when others have taken all the rest.
  size_t allowance() const;
  /// Fails the run for something that cannot spill.
  [[noreturn]] void fail_for_memory(std::string_view what) const;

  /// Logs and keeps a warning, or fails a strict run. Call it from a step that runs in order.
  void warn(Warning::Code code, const Diagnostic& message);
  /// Logs what the node took for granted.
  void note_guess(const Diagnostic& message) const;
  /// Whether another warning of this kind would say nothing new.
  bool has_warned(Warning::Code code) const;
  std::vector<Warning> warnings() const;

 private:
  mutable std::mutex warnings_mutex_;
  std::vector<Warning> warnings_;
};

}  // namespace rowturn
