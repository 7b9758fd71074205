#pragma once

#include <rowturn/package.hpp>
#include "core/runtime/flow.hpp"
#include "core/runtime/thread_pool.hpp"

namespace rowturn {

struct Package::Definition {
  Json json;
  std::filesystem::path folder;
  Registry registry;
  Problems problems;  ///< found in the text
};

/// A package with one run's options: loaded, then bound, then run. What it throws holds no secret.
class Session {
 public:
  Session(const Package& package, const RunOptions& options);
  ~Session();

  /// May be changed before `bind`.
  Graph& graph() { return graph_; }
  Run& run() { return run_; }
  const Registry& registry() const;
  /// The package as it was written.
  const Json& written() const { return package_.definition_->json; }
  /// Whether loading has found no fault so far.
  bool sound() const { return problems_.empty(); }

  /// Throws PackageError with every fault that loading and binding found.
  const Flow& bind(bool read_standard_input);
  /// Binds, runs and commits.
  Summary execute();
  /// Runs `step`, and hides the secrets in what it throws.
  void guarded(const std::function<void()>& step);

 private:
  Summary summary(Summary::Status status) const;

  Package package_;
  const RunOptions options_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  Problems problems_;
  Run run_;
  Graph graph_;
  std::stop_callback<std::function<void()>> host_stop_;
  std::optional<Trace> trace_;
  std::optional<ThreadPool> pool_;
  std::optional<Flow> flow_;
};

}  // namespace rowturn
