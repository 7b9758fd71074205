#include "pipelines/run/session.hpp"

namespace rowturn {
namespace {

bool infers_types(const GraphNode& node) { return node.internal && node.type == "infer"; }

Schema without_secrets(const Schema& schema, const Secrets& secrets) {
  std::vector<Field> fields = schema.fields();
  for (Field& field : fields) {
    field.name = secrets.hide(field.name);
    field.origin = secrets.hide(field.origin);
  }
  return Schema(std::move(fields));
}

/// Turns a bound flow into its public plan, in which a node that the loader added is part of the one that it serves.
class PlanWriter {
 public:
  PlanWriter(const Flow& flow, const Secrets& secrets) : flow_(flow), secrets_(secrets) {
    for (const BoundNode& node : flow.nodes()) node.declared.internal ? add_internal(node) : add_node(node);
    std::vector<PlannedPipeline> pipelines;
    plan.is_whole = flow.plan(pipelines);
    for (const PlannedPipeline& pipeline : pipelines) add_pipeline(pipeline);
  }

  Plan plan;

 private:
  const GraphNode& declared(size_t node) const { return flow_.nodes()[node].declared; }
  Plan::Edge edge_of(Port port) const {
    return {places_[port.node], secrets_.hide(declared(port.node).outputs[port.output])};
  }

  void add_internal(const BoundNode& node) {
    Plan::Node& served = plan.nodes[places_.emplace_back(places_[node.declared.inputs[0].node])];
    if (!infers_types(node.declared)) return;
    served.infers_types = true;
    served.waits = true;
  }

  void add_node(const BoundNode& node) {
    const GraphNode& written = node.declared;
    places_.push_back(plan.nodes.size());
    Plan::Node shown{.id = secrets_.hide(written.id),
                     .type = written.type,
                     .position = written.position,
                     .is_sink = written.is_sink,
                     .row_scope = written.component->row_scope()};
    shown.waits = written.inputs.size() > 1 || (node.op && (node.op->traits.builds || !node.op->traits.streams));
    if (!node.schemas.empty()) shown.columns = without_secrets(node.schemas[0], secrets_);
    for (const Port port : written.inputs) shown.inputs.push_back(edge_of(port));
    if (written.reference) shown.reference = edge_of(*written.reference);
    for (size_t output = 1; output < written.outputs.size(); ++output) {
      if (node.context.outputs_read[output]) shown.outputs_read.push_back(secrets_.hide(written.outputs[output]));
    }
    plan.nodes.push_back(std::move(shown));
  }

  void add_pipeline(const PlannedPipeline& pipeline) {
    Plan::Pipeline& shown = plan.pipelines.emplace_back(Plan::Pipeline{.waits_for = pipeline.waits_for});
    for (const PlannedStep& step : pipeline.steps) {
      const Plan::Edge from = edge_of({pipeline.steps[step.parent].node, step.output});
      shown.steps.push_back(
          {step.action, places_[step.node], infers_types(declared(step.node)), step.parent, from.output});
    }
  }

  const Flow& flow_;
  const Secrets& secrets_;
  std::vector<size_t> places_;  ///< of the flow's nodes in the plan
};

}  // namespace

Plan Package::plan(const RunOptions& options) const {
  Session session(*this, options);
  return PlanWriter(session.bind(false), session.run().secrets).plan;
}

}  // namespace rowturn
