#include "core/runtime/planner.hpp"

#include <map>

namespace rowturn {

/// Follows the rows of a first step to every node that they reach.
class Planner::Draft {
 public:
  Draft(const Planner& planner, PlannedStep first) : planner_(planner) {
    pipeline.steps.push_back(first);
    if (first.action == StepAction::replay) {
      feed(first.node, first.inlet, {0, 0, true}, true);
    } else if (first.action == StepAction::learn) {
      pipeline.built_nodes.push_back(first.node);
    } else {
      open_outputs(0, true, true);
    }
    for (size_t node = first.node + 1; node < planner.nodes_.size() && !streams_.empty(); ++node) {
      const std::vector<Inlet>& inlets = planner.nodes_[node].inlets;
      for (size_t inlet = 0; inlet < inlets.size(); ++inlet) {
        const auto stream = streams_.find({inlets[inlet].from.node, inlets[inlet].from.output});
        if (stream != streams_.end()) feed(node, inlet, stream->second, !inlets[inlet].spooled);
      }
    }
  }

  PlannedPipeline pipeline;

 private:
  struct Stream {
    size_t step;
    size_t output;
    bool ends;
  };

  void open_outputs(size_t step, bool regular_ones, bool end) {
    const size_t node = pipeline.steps[step].node;
    const size_t errors = (*planner_.graph_)[node].error_output();
    for (size_t output = regular_ones ? 0 : errors; output <= errors; ++output)
      streams_[{node, output}] = {step, output, end};
    if (end) pipeline.ended_nodes.push_back(node);
  }

  /// `is_next` says that no earlier rows of this input are waiting.
  void feed(size_t node, size_t inlet, Stream stream, bool is_next) {
    const GraphNode& declared = (*planner_.graph_)[node];
    const auto add = [&](StepAction action, bool ends) {
      pipeline.steps.push_back({action, node, inlet, stream.step, stream.output, ends});
    };
    const Traits traits = planner_.nodes_[node].traits.value_or(Traits());
    const bool surveys = traits.builds && !declared.reference;
    if (!planner_.can_take(node, inlet) || !(is_next || surveys)) return add(StepAction::spool, stream.ends);
    add(traits.builds ? StepAction::build : StepAction::stream, stream.ends);
    if (traits.builds) {
      if (surveys) add(StepAction::spool, stream.ends);
      if (stream.ends) pipeline.built_nodes.push_back(node);
      return;
    }
    const bool is_last = stream.ends && inlet + 1 == declared.inputs.size();
    open_outputs(pipeline.steps.size() - 1, traits.streams, is_last && !traits.drains);
  }

  const Planner& planner_;
  std::map<std::pair<size_t, size_t>, Stream> streams_;  ///< by node and output
};

Planner::Planner(const Graph& graph) : graph_(&graph), nodes_(graph.size()) {
  for (size_t node = 0; node < graph.size(); ++node) {
    for (const Port& port : graph[node].ports_read()) nodes_[node].inlets.push_back({port});
  }
}

void Planner::set_operator(size_t node, const Traits& traits, bool knows_columns) {
  nodes_[node].traits = traits;
  nodes_[node].knows_columns = knows_columns;
}

bool Planner::is_finished() const { return std::ranges::all_of(nodes_, &Node::ended); }

bool Planner::can_take(size_t node, size_t inlet) const {
  const Node& state = nodes_[node];
  if (!state.traits) return false;
  if (state.traits->builds) return inlet + 1 == state.inlets.size();
  return std::ranges::all_of(std::span(state.inlets).first(inlet), &Inlet::taken);
}

std::optional<PlannedStep> Planner::first_step(size_t node) const {
  const Node& state = nodes_[node];
  if (!state.traits || state.ended) return std::nullopt;
  if (state.inlets.empty()) return PlannedStep{state.traits->builds ? StepAction::learn : StepAction::read, node};
  if (std::ranges::all_of(state.inlets, &Inlet::taken)) return PlannedStep{StepAction::drain, node};
  for (size_t inlet = 0; inlet < state.inlets.size(); ++inlet) {
    const Inlet& input = state.inlets[inlet];
    if (input.spooled && nodes_[input.from.node].ended && can_take(node, inlet))
      return PlannedStep{StepAction::replay, node, inlet};
  }
  return std::nullopt;
}

/// Whether it spools rows for a node that waits only for what other pipelines could do first.
bool Planner::is_premature(const PlannedPipeline& pipeline) const {
  if (!std::ranges::contains(pipeline.steps, StepAction::spool, &PlannedStep::action)) return false;
  std::vector<bool> depends(nodes_.size());
  depends[pipeline.steps[0].node] = true;
  for (size_t node = pipeline.steps[0].node + 1; node < nodes_.size(); ++node) {
    depends[node] =
        std::ranges::any_of(nodes_[node].inlets, [&](const Inlet& inlet) { return depends[inlet.from.node]; });
  }
  return std::ranges::any_of(pipeline.steps, [&](const PlannedStep& step) {
    const Node& node = nodes_[step.node];
    if (step.action != StepAction::spool || can_take(step.node, step.inlet)) return false;
    for (size_t other = 0; other < node.inlets.size(); ++other) {
      const Inlet& inlet = node.inlets[other];
      const bool comes_first = !node.traits          ? !nodes_[inlet.from.node].knows_columns
                               : node.traits->builds ? other + 1 == node.inlets.size()
                                                     : other < step.inlet;
      if (comes_first && !inlet.taken && depends[inlet.from.node]) return false;
    }
    return true;
  });
}

std::optional<PlannedPipeline> Planner::next() {
  std::optional<PlannedPipeline> chosen;
  for (size_t node = 0; node < nodes_.size(); ++node) {
    const std::optional<PlannedStep> first = first_step(node);
    if (!first) continue;
    PlannedPipeline pipeline = Draft(*this, *first).pipeline;
    const bool is_timely = !is_premature(pipeline);
    // If something must be spooled, a pipe should be what still flows.
    const bool spares_pipe = chosen && nodes_[chosen->steps[0].node].traits->blocks && !nodes_[node].traits->blocks;
    if (!chosen || is_timely || spares_pipe) chosen = std::move(pipeline);
    if (is_timely) break;
  }
  if (chosen) commit(*chosen);
  return chosen;
}

void Planner::commit(PlannedPipeline& pipeline) {
  for (PlannedStep& step : pipeline.steps) {
    Node& node = nodes_[step.node];
    const GraphNode& declared = (*graph_)[step.node];
    const auto earlier = std::exchange(node.last_pipeline, pipelines_);
    if (earlier && earlier != pipelines_ && !std::ranges::contains(pipeline.waits_for, *earlier))
      pipeline.waits_for.push_back(*earlier);
    if (step.action == StepAction::spool || step.action == StepAction::replay)
      node.inlets[step.inlet].spooled = step.action == StepAction::spool;
    if (step.action == StepAction::stream || (step.action == StepAction::build && declared.reference))
      node.inlets[step.inlet].taken = step.ends;
    if (step.action == StepAction::stream) step.ends = step.ends && step.inlet + 1 == declared.inputs.size();
  }
  for (const size_t node : pipeline.built_nodes) {
    const Traits successor{.drains = nodes_[node].traits->drains};
    nodes_[node].traits = nodes_[node].knows_columns ? std::optional(successor) : std::nullopt;
  }
  for (const size_t node : pipeline.ended_nodes) nodes_[node].ended = true;
  std::ranges::sort(pipeline.waits_for);
  ++pipelines_;
}

}  // namespace rowturn
