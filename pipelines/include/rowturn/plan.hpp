#pragma once

#include "core/operator/component.hpp"
#include "core/runtime/step_action.hpp"

namespace rowturn {

/// What can be said of a run before it reads a row. It holds no secret.
struct Plan {
  /// An output that a node reads.
  struct Edge {
    size_t node;         ///< in `nodes`
    std::string output;  ///< empty for the regular one
  };

  struct Node {
    std::string id;
    std::string type;
    size_t position = 0;  ///< in the package
    std::vector<Edge> inputs;
    std::optional<Edge> reference;
    bool is_sink = false;
    RowScope row_scope = RowScope::whole_input;
    bool infers_types = false;
    bool waits = false;                     ///< for an input to end
    std::optional<Schema> columns;          ///< of the regular output, unless only the data can tell them
    std::vector<std::string> outputs_read;  ///< beside the regular one
  };

  struct Step {
    StepAction action;
    size_t node;
    bool infers_types;   ///< it is that part of the node's work
    size_t parent;       ///< the step that feeds it; the first has none
    std::string output;  ///< of that step
  };

  /// All that the rows of its first step reach without waiting.
  struct Pipeline {
    std::vector<Step> steps;
    std::vector<size_t> waits_for;  ///< in `pipelines`
  };

  std::vector<Node> nodes;          ///< each after those that it reads
  std::vector<Pipeline> pipelines;  ///< in the order in which they run
  bool is_whole = false;            ///< else more pipelines follow, once the data has given its columns

  /// As `from` names it.
  std::string name_of(const Edge& edge) const {
    return nodes[edge.node].id + (edge.output.empty() ? "" : ".") + edge.output;
  }
};

}  // namespace rowturn
