#pragma once

#include <rowturn/package.hpp>
#include "core/runtime/graph.hpp"

namespace rowturn {

/// Reads a package into a graph for `run`, whose parameters, secrets and written files it sets. It goes on past faults,
/// adding them to `problems`, so that the graph holds every node that can still be checked.
Graph load_graph(const Json& package, const std::filesystem::path& folder, const Registry& registry,
                 const RunOptions& options, Run& run, Problems& problems);

/// The output that `from` calls `name`.
Port find_output(const Graph& graph, std::string_view name);

}  // namespace rowturn
