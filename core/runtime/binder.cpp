#include "core/runtime/binder.hpp"

#include <fmt/ranges.h>

#include "core/base/assert.hpp"
#include "core/runtime/pipeline.hpp"

namespace rowturn {
namespace {

std::string describe(const Schema& schema) {
  std::vector<std::string> columns;
  for (const Field& field : schema) columns.push_back(fmt::format("{} {}", quote(field.name), field.type.name()));
  return fmt::to_string(fmt::join(columns, ", "));
}

}  // namespace

BoundNode::BoundNode(const GraphNode& of_graph, Run& run)
    : declared(of_graph),
      context(run, declared.id, declared.policy),
      stats(declared.outputs.size()),
      was_tried(!declared.component) {
  context.outputs_read.resize(declared.outputs.size());
  if (declared.observes) context.log->set_level(spdlog::level::off);
}

Binder::Binder(const Graph& graph, Run& run) {
  run.components.clear();
  for (const GraphNode& declared : graph) {
    if (declared.component) run.components.emplace_back(declared.id, declared.component.get());
    nodes.emplace_back(declared, run);
    for (const Port& port : declared.ports_read()) {
      if (!declared.observes) nodes[port.node].context.outputs_read[port.output] = true;
    }
  }
}

void Binder::bind(Problems& problems, bool read_standard_input) {
  const auto has_columns = [&](const Port& port) { return !nodes[port.node].schemas.empty(); };
  std::exception_ptr unreadable;
  for (BoundNode& node : nodes) {
    if (node.was_tried || !std::ranges::all_of(node.declared.ports_read(), has_columns)) continue;
    if (node.declared.reads_standard_input && !(read_standard_input && problems.empty())) continue;
    try {
      problems.attempt({}, [&] { bind_node(node); });
    } catch (const RunError&) {
      if (!unreadable) unreadable = std::current_exception();
    }
  }
  if (unreadable && problems.empty()) std::rethrow_exception(unreadable);
}

void Binder::bind_node(BoundNode& node) {
  node.was_tried = true;
  on_behalf_of(node.context, [&] {
    Binding binding(node.context, {});
    for (const Port& port : node.declared.inputs) binding.inputs.push_back(schema_of(port));
    if (node.declared.reference) binding.reference = schema_of(*node.declared.reference);
    std::unique_ptr<Operator> op;
    binding.attempt({}, [&] { op = node.declared.component->bind(binding); });
    binding.raise();
    adopt(node, std::move(op));
  });
}

void Binder::conclude(size_t node) {
  on_behalf_of(nodes[node].context, [&] { adopt(nodes[node], nodes[node].op->conclude()); });
}

void Binder::adopt(BoundNode& node, std::unique_ptr<Operator> op) const {
  node.op = std::move(op);
  const Source* source = node.op->as_source();
  ROWTURN_ASSERT((source != nullptr) == node.declared.inputs.empty());
  ROWTURN_ASSERT(node.op->traits.builds || node.op->outputs.size() == node.declared.error_output());
  if (node.op->outputs.empty() || !node.schemas.empty()) return;

  node.schemas = node.op->outputs;
  node.schemas.push_back(error_schema(source != nullptr ? source->records : schema_of(node.declared.inputs.front())));
  node.context.error_columns = &node.schemas.back();
  for (Schema& schema : node.schemas) {
    for (size_t column = 0; column < schema.size(); ++column) {
      if (schema[column].origin.empty()) schema.set_origin(column, node.declared.id);
    }
  }
  if (node.context.log->should_log(spdlog::level::debug))
    node.context.log->debug("bound: {}", describe(node.schemas[0]));
}

Usage Binder::usage_of(size_t node) const {
  std::vector<Usage> used(nodes.size());
  for (size_t i = node; i < nodes.size(); ++i) {
    if (!nodes[i].schemas.empty()) used[i].resize(nodes[i].schemas[0].size());
  }
  const auto add_needs = [&](Port port, auto narrow) {
    if (port.output != 0 || used[port.node].empty()) return;
    Usage needed(used[port.node].size(), true);
    narrow(needed);
    std::ranges::transform(used[port.node], needed, used[port.node].begin(), std::logical_or());
  };
  for (size_t i = nodes.size() - 1; i > node; --i) {
    const BoundNode& reader = nodes[i];
    // An error row holds all the columns of its input.
    const bool may_narrow = reader.op && reader.declared.inputs.size() == 1 && !reader.context.outputs_read.back();
    for (const Port& port : reader.declared.inputs) {
      add_needs(port, [&](Usage& needed) {
        if (may_narrow) reader.op->narrow(used[i], needed);
      });
    }
    if (!reader.declared.reference) continue;
    add_needs(*reader.declared.reference, [&](Usage& needed) {
      if (reader.op) reader.op->narrow_reference(needed);
    });
  }
  // A source's error rows may be made of its columns.
  if (nodes[node].context.outputs_read.back()) used[node].assign(used[node].size(), true);
  return used[node];
}

}  // namespace rowturn
