#pragma once

#include <deque>

#include "core/runtime/graph.hpp"
#include "core/runtime/node_stats.hpp"

namespace rowturn {

/// A node's state in one run.
struct BoundNode {
  BoundNode(const GraphNode& of_graph, Run& run);

  const GraphNode& declared;
  Context context;
  NodeStats stats;
  std::vector<Schema> schemas;   ///< of its outputs; empty until they are known
  std::unique_ptr<Operator> op;  ///< null until it is bound, and once it has ended
  bool was_tried = false;        ///< it has been bound, or refused
};

/// Binds each node of a graph as soon as the columns of its inputs are known.
class Binder {
 public:
  Binder(const Graph& graph, Run& run);

  /// Binds every node that can be bound without reading rows, and adds what is wrong to `problems`.
  void bind(Problems& problems, bool read_standard_input);
  /// Replaces an operator that has built by the one that it yields.
  void conclude(size_t node);

  /// Which columns of a node's regular output anything downstream reads.
  Usage usage_of(size_t node) const;
  const Schema& schema_of(Port port) const { return nodes[port.node].schemas[port.output]; }

  std::deque<BoundNode> nodes;

 private:
  void bind_node(BoundNode& node);
  void adopt(BoundNode& node, std::unique_ptr<Operator> op) const;
};

}  // namespace rowturn
