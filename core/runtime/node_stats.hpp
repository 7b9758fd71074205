#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "core/operator/context.hpp"
#include "core/operator/operator.hpp"

namespace rowturn {

/// The columns of an error output whose rows start with `records`.
Schema error_schema(const Schema& records);

/// A fault, with what is needed to tell it after its batch is gone.
struct FaultSample {
  Code code;
  std::string column;
  Diagnostic message;  ///< starts with the file and line
  int64_t line;
  std::string row;  ///< its first values
};

/// A `MarkSighting`, with its file and line.
struct PlacedSighting : MarkSighting {
  std::string place;
  int64_t line;
};

/// What one batch did at one node. It is made in parallel, and added to the node's in order.
struct BatchStats {
  size_t rows_in = 0;
  size_t dropped = 0;
  size_t ignored = 0;
  std::vector<size_t> rows_out;           ///< for each output; the error output is the last
  std::vector<FaultSample> samples;       ///< the first few faults of each code, up to a failing one
  ByCode by_code{};                       ///< redirected and ignored rows
  size_t before_failure = 0;              ///< how many of those stand above the failing row
  bool fails = false;                     ///< the last of `samples` fails the run
  std::vector<PlacedSighting> sightings;  ///< in row order, above the failing row
  std::vector<std::function<void()>> checks;

  /// Takes the faults of finished work. Appends the error rows to `work.outputs`.
  static BatchStats of(Work& work, const Context& context);
};

struct Counts {
  size_t rows_in = 0;
  size_t rows_dropped = 0;
  size_t rows_ignored = 0;
  std::vector<size_t> rows_out;
  std::vector<FaultSample> samples;
  ByCode by_code{};

  size_t faulty() const { return rows_out.back() + rows_ignored; }
};

/// One node's counts and times, and the judge of its `on_error` and `max_errors`. Safe on any thread.
class NodeStats {
 public:
  explicit NodeStats(size_t outputs) { counts_.rows_out.resize(outputs); }

  /// Throws if the batch fails the run.
  void add(const BatchStats& batch, const ErrorPolicy& policy);
  /// Applies the limits that are judged at the end.
  void close(const ErrorPolicy& policy, bool is_source) const;
  Counts counts() const;

  std::atomic<int64_t> parallel_nanos = 0;
  std::atomic<int64_t> serial_nanos = 0;

 private:
  void compare_marks(const PlacedSighting& sighting);

  mutable std::mutex mutex_;
  Counts counts_;
  std::map<std::pair<std::string, MarkSighting::Shows>, PlacedSighting> first_sightings_;  ///< by column and kind
};

}  // namespace rowturn
