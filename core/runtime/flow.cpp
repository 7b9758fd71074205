#include "core/runtime/flow.hpp"

#include <fmt/ranges.h>

#include <map>

namespace rowturn {
namespace {

template <class Kind>
Kind* as(const std::unique_ptr<Operator>& op) {
  return dynamic_cast<Kind*>(op.get());
}

std::string describe(const Schema& schema) {
  std::vector<std::string> columns;
  for (const Field& field : schema) columns.push_back(fmt::format("{} {}", quote(field.name), field.type.name()));
  return fmt::to_string(fmt::join(columns, ", "));
}

}  // namespace

/// Keeps the rows of an input that its node cannot take yet.
class Flow::Node::Holder : public Operator {
 public:
  explicit Holder(Context& context) : spool_(context) { lanes = 1; }
  void process(Work& work) const override { work.notes<Stored>() = spool_.store(work.input); }
  void in_order(Work& work, size_t /*lane*/) override { batches.push_back(std::move(work.notes<Stored>())); }

  std::deque<Stored> batches;

 private:
  mutable Spool spool_;
};

/// Builds and runs the segment of one source.
class Flow::Pass {
 public:
  explicit Pass(Flow& flow) : flow_(flow) {}

  /// The source gives the rows of the node itself.
  void start_at_node(size_t index, Source& source, Stage::Counts counts) {
    Node& node = flow_.nodes_[index];
    open_outputs(index, segment_.add(stage(node, source, counts)), true);
  }

  /// The source only reads, to learn its columns.
  void start_alone(size_t index, Source& source) {
    segment_.add(stage(flow_.nodes_[index], source, Stage::Counts::nothing));
  }

  /// The source gives the held rows of one of the node's inputs.
  void start_at_inlet(size_t index, size_t inlet, Source& source) {
    Node& node = flow_.nodes_[index];
    source.outputs = {flow_.schema_of(node.inlets_[inlet].from)};
    feed(index, inlet, {segment_.add(stage(node, source, Stage::Counts::nothing)), true});
  }

  void run(const std::function<void()>& after_chunk) {
    for (size_t index = 0; index < flow_.nodes_.size(); ++index) {
      const auto& inlets = flow_.nodes_[index].inlets_;
      for (size_t inlet = 0; inlet < inlets.size(); ++inlet) {
        const auto found = flowing_.find({inlets[inlet].from.node, inlets[inlet].from.output});
        if (found != flowing_.end()) feed(index, inlet, found->second);
      }
    }
    segment_.after_chunk = after_chunk;
    run_segment(segment_, flow_.run_);
    for (Node::Inlet* inlet : ending_inlets_) inlet->ended = true;
    for (Node* node : ending_nodes_) end(*node);
  }

  /// Whether the node takes the rows of this input now.
  static bool accepts(const Node& node, size_t inlet) {
    if (!node.op) return false;
    if (as<Survey>(node.op) != nullptr) return inlet + 1 == node.inlets_.size();
    return std::ranges::all_of(std::span(node.inlets_).first(inlet), &Node::Inlet::ended);
  }

 private:
  struct Stream {
    size_t slot;
    bool ends;
  };

  static Stage stage(Node& node, Operator& op, Stage::Counts counts) {
    Stage made{&op, &node.context, &node.ledger, counts};
    for (size_t output = 0; output < node.plan.outputs.size(); ++output) {
      made.output_names.push_back(node.plan.output_name(output));
    }
    if (&op == node.op.get() && !std::exchange(node.started_, true)) on_behalf_of(node.context, [&] { op.start(); });
    return made;
  }

  void open_outputs(size_t index, size_t first_slot, bool ends, size_t from_output = 0) {
    Node& node = flow_.nodes_[index];
    for (size_t output = from_output; output < node.plan.outputs.size(); ++output) {
      flowing_[{index, output}] = {first_slot + output, ends};
    }
    if (ends) ending_nodes_.push_back(&node);
  }

  void feed(size_t index, size_t position, Stream stream) {
    Node& node = flow_.nodes_[index];
    Node::Inlet& inlet = node.inlets_[position];
    const bool taken = !inlet.held && accepts(node, position);
    const bool surveyed = taken && as<Survey>(node.op) != nullptr;
    if (!taken || (surveyed && !node.plan.reference)) {
      if (!inlet.held) inlet.held = std::make_shared<Node::Holder>(node.context);
      Stage holding = stage(node, *inlet.held, Stage::Counts::nothing);
      holding.input_slot = stream.slot;
      segment_.add(std::move(holding));
      node.waits = true;
    }
    if (!taken) return;

    const bool last = stream.ends && (surveyed || position + 1 == node.plan.inputs.size());
    Stage fed = stage(node, *node.op, surveyed ? Stage::Counts::nothing : Stage::Counts::input);
    fed.input_slot = stream.slot;
    fed.inlet = position;
    fed.ends_with = last ? &flow_.schema_of(inlet.from) : nullptr;
    const size_t first_slot = segment_.add(std::move(fed));
    if (stream.ends) ending_inlets_.push_back(&inlet);
    if (as<Gatherer>(node.op) != nullptr) {
      open_outputs(index, first_slot, false, node.plan.error_output());
    } else if (!surveyed) {
      open_outputs(index, first_slot, last);
    }
  }

  static void end(Node& node) {
    node.ended_ = true;
    on_behalf_of(node.context, [&] { node.ledger.close(node.context.policy, node.inlets_.empty()); });
    const Counts counts = node.ledger.counts();
    node.context.log->debug("ended: {} rows in, {} out", counts.rows_in, counts.rows_out.front());
  }

  Flow& flow_;
  Segment segment_;
  std::map<std::pair<size_t, size_t>, Stream> flowing_;
  std::vector<Node::Inlet*> ending_inlets_;
  std::vector<Node*> ending_nodes_;
};

Flow::Node::Node(const PlanNode& of_plan, Run& run)
    : plan(of_plan), context(run, plan.id, plan.policy), ledger(plan.outputs.size()), refused_(!plan.component) {
  for (const Port& port : plan.ports_read()) inlets_.push_back({port});
  context.outputs_read.resize(plan.outputs.size());
  if (plan.observes) context.log->set_level(spdlog::level::off);
  waits = plan.inputs.size() > 1;
}

Flow::Flow(const Plan& plan, Run& run) : run_(run) {
  run.components.clear();
  for (const PlanNode& planned : plan) {
    if (planned.component) run.components.emplace_back(planned.id, planned.component.get());
    for (const Node::Inlet& inlet : nodes_.emplace_back(planned, run).inlets_) {
      if (!planned.observes) nodes_[inlet.from.node].context.outputs_read[inlet.from.output] = true;
    }
  }
}

bool Flow::can_bind(const Node& node) const {
  const auto known = [&](const Node::Inlet& inlet) { return !nodes_[inlet.from.node].schemas.empty(); };
  return !node.op && !node.ended_ && !node.refused_ && std::ranges::all_of(node.inlets_, known);
}

void Flow::bind_node(Node& node) {
  node.refused_ = true;
  on_behalf_of(node.context, [&] {
    Binding binding(node.context, {});
    for (const Port& port : node.plan.inputs) binding.inputs.push_back(schema_of(port));
    if (node.plan.reference) binding.reference = schema_of(*node.plan.reference);
    std::unique_ptr<Operator> op;
    binding.attempt({}, [&] { op = node.plan.component->bind(binding); });
    binding.raise();
    adopt(node, std::move(op));
  });
  node.refused_ = false;
}

void Flow::adopt(Node& node, std::unique_ptr<Operator> op) const {
  node.op = std::move(op);
  node.started_ = false;
  node.waits =
      node.waits || as<Gatherer>(node.op) != nullptr || as<Survey>(node.op) != nullptr || node.op->outputs.empty();
  if (node.op->outputs.empty() || !node.schemas.empty()) return;
  node.schemas = node.op->outputs;
  const Source* source = as<Source>(node.op);
  node.schemas.push_back(error_schema(source != nullptr ? source->records : schema_of(node.plan.inputs.front())));
  node.context.error_columns = &node.schemas.back();
  for (Schema& schema : node.schemas) {
    for (size_t column = 0; column < schema.size(); ++column) {
      if (schema[column].origin.empty()) schema.set_origin(column, node.plan.id);
    }
  }
  if (node.context.log->should_log(spdlog::level::debug))
    node.context.log->debug("bound: {}", describe(node.schemas[0]));
}

void Flow::bind(Problems& problems, bool read_standard_input) {
  std::exception_ptr unreadable;
  for (Node& node : nodes_) {
    if (auto* survey = as<Survey>(node.op); survey != nullptr && node.inlets_.back().ended) {
      on_behalf_of(node.context, [&] { adopt(node, survey->conclude()); });
      if (!node.plan.reference) node.inlets_.back().ended = false;
    }
    if (!can_bind(node) || (node.plan.reads_standard_input && !(read_standard_input && problems.empty()))) continue;
    try {
      problems.attempt({}, [&] { bind_node(node); });
    } catch (const RunError&) {
      if (!unreadable) unreadable = std::current_exception();
    }
  }
  if (unreadable && problems.empty()) std::rethrow_exception(unreadable);
}

Usage Flow::usage_of(size_t index) const {
  std::vector<Usage> used(nodes_.size());
  for (size_t i = index; i < nodes_.size(); ++i) {
    if (!nodes_[i].schemas.empty()) used[i].resize(nodes_[i].schemas[0].size());
  }
  for (size_t i = nodes_.size() - 1; i > index; --i) {
    const Node& node = nodes_[i];
    for (const Node::Inlet& inlet : node.inlets_) {
      Usage& of_input = used[inlet.from.node];
      if (inlet.from.output != 0 || of_input.empty()) continue;
      Usage needed(of_input.size(), true);
      if (node.op && node.inlets_.size() == 1 && !node.context.outputs_read.back()) node.op->narrow(used[i], needed);
      for (size_t column = 0; column < needed.size(); ++column) of_input[column] = of_input[column] || needed[column];
    }
  }
  // A source's error rows may be made of its columns.
  if (nodes_[index].context.outputs_read.back()) used[index].assign(used[index].size(), true);
  return used[index];
}

bool Flow::advance(size_t index, const std::function<void()>& after_chunk) {
  Node& node = nodes_[index];
  if (!node.op || node.ended_) return false;
  Pass pass(*this);
  if (auto* source = as<Source>(node.op); source != nullptr && source->outputs.empty()) {
    pass.start_alone(index, *source);
    pass.run(after_chunk);
    on_behalf_of(node.context, [&] { adopt(node, source->conclude()); });
    return true;
  }
  if (auto* source = as<Source>(node.op)) {
    source->wanted = usage_of(index);
    pass.start_at_node(index, *source, Stage::Counts::source);
    pass.run(after_chunk);
    return true;
  }
  if (auto* gatherer = as<Gatherer>(node.op);
      gatherer != nullptr && std::ranges::all_of(node.inlets_, &Node::Inlet::ended)) {
    std::unique_ptr<Source> result;
    on_behalf_of(node.context, [&] { result = gatherer->drain(); });
    result->outputs = gatherer->outputs;
    pass.start_at_node(index, *result, Stage::Counts::output);
    pass.run(after_chunk);
    return true;
  }
  for (size_t position = 0; position < node.inlets_.size(); ++position) {
    Node::Inlet& inlet = node.inlets_[position];
    if (!inlet.held || !nodes_[inlet.from.node].ended_ || !Pass::accepts(node, position)) continue;
    Replay replay(std::move(std::exchange(inlet.held, nullptr)->batches));
    pass.start_at_inlet(index, position, replay);
    pass.run(after_chunk);
    return true;
  }
  return false;
}

void Flow::execute(const std::function<void()>& after_chunk) {
  for (size_t index = 0; index < nodes_.size();) {
    if (!advance(index, after_chunk)) {
      if (!nodes_[index].ended_) fail("internal error: node {} did not see its end", quote(nodes_[index].plan.id));
      nodes_[index++].op.reset();
      continue;
    }
    Problems problems;
    bind(problems, true);
    problems.raise();
  }
}

}  // namespace rowturn
