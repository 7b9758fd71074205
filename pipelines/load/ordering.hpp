#pragma once

#include "core/runtime/graph.hpp"

namespace rowturn {

/// Puts each node after those that it reads: its reference first, then its inputs in order, so that as few rows as
/// possible have to wait. A cycle is added to `problems`, and cut.
Graph in_running_order(Graph nodes, Problems& problems);

}  // namespace rowturn
