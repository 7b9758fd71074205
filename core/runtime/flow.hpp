#pragma once

#include "core/runtime/binder.hpp"
#include "core/runtime/pipeline.hpp"
#include "core/runtime/planner.hpp"

namespace rowturn {

/// One run of a graph: binds its nodes, has them planned into pipelines, and runs those.
class Flow {
 public:
  Flow(const Graph& graph, Run& run);
  ~Flow();

  /// Binds every node that can be bound without reading rows, and adds what is wrong to `problems`.
  void bind(Problems& problems, bool read_standard_input) { binder_.bind(problems, read_standard_input); }
  /// Plans as far as the nodes are bound now. Returns whether that is all of the run.
  bool plan(std::vector<PlannedPipeline>& pipelines) const;
  /// Runs every node to its end; the caller commits. `after_chunk` is called in order, on any thread.
  void execute(ThreadPool& pool, const std::function<void()>& after_chunk);

  const std::deque<BoundNode>& nodes() const { return binder_.nodes; }

 private:
  class Spooler;

  void tell_of_operators(Planner& planner) const;
  Stage stage_of(const PlannedStep& step);
  void run_pipeline(const PlannedPipeline& planned, ThreadPool& pool, const std::function<void()>& after_chunk);
  void end_node(size_t index);

  const Graph& graph_;
  Run& run_;
  Binder binder_;
  std::vector<bool> started_;
  std::map<std::pair<size_t, size_t>, std::unique_ptr<Spooler>> spoolers_;  ///< by node and inlet
};

}  // namespace rowturn
