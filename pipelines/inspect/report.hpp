#pragma once

#include <rowturn/summary.hpp>

namespace rowturn {

/// One HTML page that needs no other file: the graph with its row counts, each node's costs, and the faults.
std::string html_report(const Summary& summary);

/// The graph as inline SVG, with the node `marked` set off.
std::string graph_svg(const Summary& summary, const std::string& marked);

std::string html_escaped(std::string_view text);

}  // namespace rowturn
