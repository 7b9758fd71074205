#include "core/runtime/flow.hpp"

#include "core/operator/spool.hpp"
#include "core/runtime/thread_pool.hpp"

namespace rowturn {

/// Keeps the rows of an input for later.
class Flow::Spooler : public Stateful<SpooledBatch> {
 public:
  explicit Spooler(Context& context) : Stateful({.ordered = true}), spool_(context) {}

  std::deque<SpooledBatch> batches;

 private:
  void process(Work& work, SpooledBatch& stored) const override { stored = spool_.store(work.input); }
  void in_order(Work& /*work*/, SpooledBatch& stored) override { batches.push_back(std::move(stored)); }

  mutable Spool spool_;
};

Flow::Flow(const Graph& graph, Run& run) : graph_(graph), run_(run), binder_(graph, run), started_(graph.size()) {}

Flow::~Flow() = default;

void Flow::tell_of_operators(Planner& planner) const {
  for (size_t index = 0; index < nodes().size(); ++index) {
    const BoundNode& node = nodes()[index];
    if (node.op) planner.set_operator(index, node.op->traits, !node.schemas.empty());
  }
}

bool Flow::plan(std::vector<PlannedPipeline>& pipelines) const {
  Planner planner(graph_);
  tell_of_operators(planner);

  while (auto pipeline = planner.next()) {
    const auto finds_columns = [&](size_t node) { return nodes()[node].schemas.empty(); };
    if (std::ranges::any_of(pipelines.emplace_back(std::move(*pipeline)).built_nodes, finds_columns)) break;
  }
  return planner.is_finished();
}

void Flow::execute(ThreadPool& pool, const std::function<void()>& after_chunk) {
  Planner planner(graph_);
  tell_of_operators(planner);
  while (const auto pipeline = planner.next()) {
    run_pipeline(*pipeline, pool, after_chunk);
    for (const size_t node : pipeline->ended_nodes) end_node(node);
    if (pipeline->built_nodes.empty()) continue;
    for (const size_t node : pipeline->built_nodes) {
      binder_.conclude(node);
      started_[node] = false;
    }
    Problems problems;
    binder_.bind(problems, true);
    problems.raise();
    tell_of_operators(planner);
  }
  if (!planner.is_finished()) fail("internal error: a node did not see its end");
}

Stage Flow::stage_of(const PlannedStep& step) {
  using enum StepAction;
  BoundNode& node = binder_.nodes[step.node];
  Stage stage{.op = node.op.get(), .context = &node.context, .stats = &node.stats, .inlet = step.inlet};
  stage.counts = step.action == read     ? Stage::Counts::source
                 : step.action == drain  ? Stage::Counts::output
                 : step.action == stream ? Stage::Counts::input
                                         : Stage::Counts::nothing;
  for (size_t output = 0; output < node.declared.outputs.size(); ++output)
    stage.output_names.push_back(node.declared.output_name(output));
  if (step.action == spool) {
    auto& spooler = spoolers_[{step.node, step.inlet}];
    if (!spooler) spooler = std::make_unique<Spooler>(node.context);
    stage.op = spooler.get();
    return stage;
  }
  if (step.action == read) node.op->as_source()->wanted = binder_.usage_of(step.node);
  if (step.ends) stage.ends_with = &binder_.schema_of(node.declared.ports_read()[step.inlet]);
  if (!started_[step.node]) on_behalf_of(node.context, [&] { node.op->start(); });
  started_[step.node] = true;
  return stage;
}

void Flow::run_pipeline(const PlannedPipeline& planned, ThreadPool& pool, const std::function<void()>& after_chunk) {
  Pipeline pipeline{.after_chunk = after_chunk};
  for (const PlannedStep& step : planned.steps) {
    if (!pipeline.stages.empty()) pipeline.stages[step.parent].readers.push_back({pipeline.stages.size(), step.output});
    pipeline.stages.push_back(stage_of(step));
  }

  const PlannedStep& first = planned.steps[0];
  BoundNode& node = binder_.nodes[first.node];
  const auto run_from = [&](Source& source, const std::vector<Schema>& outputs) {
    source.outputs = outputs;
    pipeline.stages[0].op = &source;
    run_chunks(pipeline, run_, pool);
    pipeline.stages[0].op = node.op.get();
  };
  if (first.action == StepAction::replay) {
    Replay replay(std::move(spoolers_.extract({first.node, first.inlet}).mapped()->batches));
    run_from(replay, {binder_.schema_of(node.declared.ports_read()[first.inlet])});
  } else if (first.action == StepAction::drain) {
    while (true) {
      std::unique_ptr<Source> source;
      on_behalf_of(node.context, [&] { source = node.op->drain(); });
      if (!source) break;
      run_from(*source, node.op->outputs);
    }
  } else {
    run_chunks(pipeline, run_, pool);
  }
  run_end(pipeline, run_, pool);
}

void Flow::end_node(size_t index) {
  BoundNode& node = binder_.nodes[index];
  on_behalf_of(node.context, [&] { node.stats.close(node.context.policy, node.declared.inputs.empty()); });
  const Counts counts = node.stats.counts();
  node.context.log->debug("ended: {} rows in, {} out", counts.rows_in, counts.rows_out.front());
  node.op.reset();
}

}  // namespace rowturn
