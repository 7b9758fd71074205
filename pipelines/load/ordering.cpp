#include "pipelines/load/ordering.hpp"

namespace rowturn {
namespace {

std::vector<Port*> ports_of(GraphNode& node) {
  std::vector<Port*> ports;
  if (node.reference) ports.push_back(&*node.reference);
  for (Port& port : node.inputs) ports.push_back(&port);
  return ports;
}

class Ordering {
 public:
  Ordering(Graph nodes, Problems& problems) : nodes_(std::move(nodes)), problems_(problems), places_(nodes_.size()) {}

  Graph finish() && {
    std::vector<bool> is_read(nodes_.size());
    for (GraphNode& node : nodes_) {
      for (const Port* port : ports_of(node)) is_read[port->node] = true;
    }
    for (const bool read : {false, true}) {
      for (size_t node = 0; node < nodes_.size(); ++node) {
        if (is_read[node] == read) visit(node);
      }
    }
    return std::move(ordered_);
  }

 private:
  /// The node's place in the order, or nothing if it is on the path that leads here.
  std::optional<size_t> visit(size_t index) {
    if (places_[index]) return places_[index];
    if (const auto again = std::ranges::find(path_, index); again != path_.end()) {
      std::string cycle;
      for (const size_t step : std::span(again, path_.end())) cycle += quote(nodes_[step].id) + " reads ";
      problems_.add({}, fmt::format("there is a cycle: {}{}", cycle, quote(nodes_[index].id)));
      return std::nullopt;
    }
    path_.push_back(index);
    GraphNode node = nodes_[index];
    bool in_cycle = false;
    for (Port* port : ports_of(node)) {
      const std::optional<size_t> place = visit(port->node);
      port->node = place.value_or(0);
      in_cycle = in_cycle || !place;
    }
    path_.pop_back();
    if (in_cycle) node = {.id = node.id, .outputs = node.outputs};
    ordered_.push_back(std::move(node));
    return places_[index] = ordered_.size() - 1;
  }

  Graph nodes_;
  Problems& problems_;
  std::vector<std::optional<size_t>> places_;
  std::vector<size_t> path_;
  Graph ordered_;
};

}  // namespace

Graph in_running_order(Graph nodes, Problems& problems) { return Ordering(std::move(nodes), problems).finish(); }

}  // namespace rowturn
