#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/operator/component.hpp"

namespace rowturn {

/// One output of one node: 0 is the regular one, the named ones follow, and the error output is the last.
struct Port {
  size_t node = 0;
  size_t output = 0;
  bool operator==(const Port&) const = default;
};

struct GraphNode {
  std::string id;
  std::string type;
  std::shared_ptr<const Component> component;  ///< null if the node's options were refused
  std::vector<std::string> outputs{"", "error"};
  std::vector<Port> inputs;
  std::optional<Port> reference;
  ErrorPolicy policy;
  std::vector<std::string> files_read;  ///< paths and globs
  bool reads_standard_input = false;
  size_t position = 0;  ///< in the package
  bool is_sink = false;
  bool internal = false;  ///< added by the loader, and left out of reports

  bool observes = false;  ///< only looks on, so it does not count as reading its input

  /// The inputs, and then the reference.
  std::vector<Port> ports_read() const {
    std::vector<Port> ports = inputs;
    if (reference) ports.push_back(*reference);
    return ports;
  }
  size_t error_output() const { return outputs.size() - 1; }
  /// As `from` names it.
  std::string output_name(size_t output) const { return outputs[output].empty() ? id : id + "." + outputs[output]; }
};

/// A graph without cycles, in which every node stands after those that it reads.
using Graph = std::vector<GraphNode>;

}  // namespace rowturn
