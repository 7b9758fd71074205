#pragma once

#include "core/runtime/graph.hpp"
#include "core/runtime/step_action.hpp"

namespace rowturn {

/// What one node does in one pipeline.
struct PlannedStep {
  StepAction action;
  size_t node;
  size_t inlet = 0;   ///< the reference, if there is one, is the last
  size_t parent = 0;  ///< the step that feeds it
  size_t output = 0;  ///< of that step
  bool ends = false;  ///< the operator gets no rows after this pipeline
};

struct PlannedPipeline {
  std::vector<PlannedStep> steps;
  std::vector<size_t> waits_for;    ///< earlier pipelines, by their numbers from 0
  std::vector<size_t> built_nodes;  ///< whose build phase it ends
  std::vector<size_t> ended_nodes;  ///< that have then given all their rows
};

/// Divides a graph into pipelines, which run one after the other, so that no branch ever waits for another. It puts
/// them in an order that spools only what the graph's shape makes it spool.
class Planner {
 public:
  explicit Planner(const Graph& graph);

  /// Tells of a node's operator, when it is bound and again when its build phase has yielded another.
  void set_operator(size_t node, const Traits& traits, bool knows_columns);

  /// The next pipeline; nothing if all are planned, or the rest needs nodes that are not bound yet. It takes a node
  /// that has built for one that streams, and drains if it said so, until `set_operator` says more.
  std::optional<PlannedPipeline> next();
  bool is_finished() const;

 private:
  struct Inlet {
    Port from;
    bool spooled = false;
    bool taken = false;  ///< whole, by the operator
  };
  struct Node {
    std::vector<Inlet> inlets;
    std::optional<Traits> traits;
    bool knows_columns = false;
    bool ended = false;
    std::optional<size_t> last_pipeline;
  };
  class Draft;

  std::optional<PlannedStep> first_step(size_t node) const;
  bool can_take(size_t node, size_t inlet) const;
  bool is_premature(const PlannedPipeline& pipeline) const;
  void commit(PlannedPipeline& pipeline);

  const Graph* graph_;
  std::vector<Node> nodes_;
  size_t pipelines_ = 0;
};

}  // namespace rowturn
