#pragma once

#include <arrow/record_batch.h>

#include <rowturn/plan.hpp>
#include <rowturn/run_options.hpp>
#include "components/components.hpp"

// The face that the runner and a host call. Nothing here has global state, prints, exits or handles a signal.

namespace rowturn {

/// The rows of one output, from a run on a thread of its own. The run waits while the rows are not read, and is
/// stopped, having committed nothing, if this is destroyed or closed early. The stream ends only after the commit.
class OutputReader : public arrow::RecordBatchReader {
 public:
  /// Call it when `ReadNext` has given the end or an error. Throws what the run threw.
  virtual Summary finish() = 0;
};

/// A package, which may be run any number of times, also at once. Copies are cheap.
class Package {
 public:
  /// Throws PackageError if the file cannot be read or is not JSON. Other faults may depend on parameters, so
  /// `validate` and `run` report them.
  static Package load(const std::filesystem::path& file, Registry registry = standard_components());
  /// Relative paths start at `folder`.
  static Package from_json(Json package, std::filesystem::path folder = {}, Registry registry = standard_components());

  /// Throws PackageError with every fault, or RunError if an input's header cannot be read. Writes nothing, and reads
  /// no row of standard input or of the host. Returns the ids of the nodes that only data can check.
  std::vector<std::string> validate(const RunOptions& options = {}) const;

  /// Checks as `validate` does, and gives the nodes with their columns, and the pipelines that would run.
  Plan plan(const RunOptions& options = {}) const;

  /// Blocks until the run has committed. Throws PackageError or RunError, and has then changed no file or table.
  Summary run(const RunOptions& options = {}) const;

  /// Starts a run, and returns once the columns of `output` are known: `id`, `id.error` or `id.NAME`. Throws as `run`.
  std::shared_ptr<OutputReader> read(const std::string& output, RunOptions options = {}) const;

 private:
  friend class Session;
  struct Definition;

  explicit Package(std::shared_ptr<const Definition> definition) : definition_(std::move(definition)) {}

  std::shared_ptr<const Definition> definition_;
};

}  // namespace rowturn
