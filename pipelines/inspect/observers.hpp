#pragma once

#include "pipelines/run/session.hpp"

// Ways to look at the rows of a run without changing its results. Each changes a session's graph before it is bound.

namespace rowturn {

/// Copies an output to a file as the run goes.
void add_tap(Session& session, const std::string& output, const std::string& file);

/// How a follower has fared so far.
struct Following {
  size_t outputs_left = 0;  ///< that are not bound yet
  size_t outputs_fitting = 0;
  std::atomic<size_t> rows = 0;
  std::string refusal;  ///< the most telling reason why an output did not fit
};

/// Calls `show` with a line for each row that meets the condition, at every output that has its columns.
/// Binding refuses a condition that fits no output.
std::shared_ptr<const Following> add_follower(Session& session, const std::string& condition,
                                              const std::function<void(const std::string&)>& show);

struct Preview {
  Schema schema;
  std::vector<Batch> batches;
  bool complete = true;  ///< no further row exists
};

/// Runs only what `output` needs, and writes nothing. Unless told `to_the_end`, it stops when it has `rows` rows.
Preview preview(Session& session, const std::string& output, size_t rows, bool to_the_end = false);

}  // namespace rowturn
