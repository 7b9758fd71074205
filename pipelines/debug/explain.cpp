#include "pipelines/debug/explain.hpp"

#include <fmt/ranges.h>
#include <ranges>

#include "core/text/table.hpp"

namespace rowturn {
namespace {

constexpr size_t kColumnsInBox = 12;

struct Explained {
  struct Input {
    size_t node;
    std::string output;  ///< empty for the regular one
    std::string name;
  };

  std::string id;
  std::string type;
  bool waits = false;
  std::vector<Input> inputs;
  std::optional<Schema> columns;
  std::vector<std::string> other_outputs;  ///< those that are read
};

std::vector<Explained> explained_nodes(const Flow& flow) {
  std::vector<Explained> nodes;
  std::vector<size_t> places;
  for (const BoundNode& node : flow.nodes()) {
    // The node that infers types is part of the one that it serves.
    places.push_back(node.declared.internal ? places[node.declared.inputs[0].node] : nodes.size());
    Explained& shown =
        node.declared.internal ? nodes[places.back()] : nodes.emplace_back(node.declared.id, node.declared.type);
    const bool gathers = node.op && (node.op->traits.builds || !node.op->traits.streams);
    shown.waits = gathers || node.declared.inputs.size() > 1 || node.declared.internal;
    if (node.declared.internal) continue;
    if (!node.schemas.empty()) shown.columns = node.schemas[0];
    for (const Port port : node.declared.ports_read()) {
      const GraphNode& from = flow.nodes()[port.node].declared;
      shown.inputs.push_back({places[port.node], from.outputs[port.output], from.output_name(port.output)});
    }
    for (size_t output = 1; output < node.declared.outputs.size(); ++output) {
      if (node.context.outputs_read[output]) shown.other_outputs.push_back(node.declared.output_name(output));
    }
  }
  return nodes;
}

std::string type_of(const Field& field) { return field.to_infer ? "to be inferred" : field.type.name(); }

std::string as_text(const std::vector<Explained>& nodes) {
  std::string text;
  for (const Explained& node : nodes) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", printable(node.id), node.type);
    for (const Explained::Input& input : node.inputs)
      text += (&input == node.inputs.data() ? " from " : ", ") + printable(input.name);
    text += node.waits ? " (waits for an input to end)\n" : "\n";
    if (!node.columns) {
      text += "  unchecked: the data gives its columns\n";
      continue;
    }
    Table table{{false, false, false, false}};
    for (const Field& field : *node.columns)
      table.rows.push_back({"", field.name, type_of(field), "from " + field.origin});
    text += table.text();
    for (const std::string& name : node.other_outputs) {
      text += fmt::format("  {}: {}\n", printable(name),
                          !name.ends_with(".error")
                              ? "the same columns"
                              : "the faulty row, then error_code, error_column, error_message, error_node, error_line");
    }
  }
  return text;
}

std::string describe(const PlannedStep& step, const Flow& flow) {
  using enum PlannedStep::Action;
  const GraphNode& node = flow.nodes()[step.node].declared;
  const std::string id = printable(node.id) + (node.type == "infer" ? " (infer)" : "");
  switch (step.action) {
    case learn: return "find the columns of " + id;
    case drain: return "drain " + id;
    case replay: return "the spool of " + id;
    case build: return "build " + id;
    case spool: return "spool for " + id;
    default: return id;
  }
}

/// Each pipeline as chains of steps; a branch starts a new line with the output that it reads.
std::string pipelines_as_text(const Flow& flow) {
  const Plan plan = flow.plan();
  std::string text = "\npipelines, in order:\n";
  for (size_t number = 0; number < plan.pipelines.size(); ++number) {
    const PlannedPipeline& pipeline = plan.pipelines[number];
    text += fmt::format("  {}. {}", number + 1, describe(pipeline.steps[0], flow));
    for (size_t index = 1; index < pipeline.steps.size(); ++index) {
      const PlannedStep& step = pipeline.steps[index];
      const PlannedStep& parent = pipeline.steps[step.parent];
      if (step.parent + 1 != index || step.output != 0) {
        text += "\n     " + (parent.action == PlannedStep::Action::replay
                                 ? describe(parent, flow)
                                 : printable(flow.nodes()[parent.node].declared.output_name(step.output)));
      }
      text += " -> " + describe(step, flow);
    }
    const auto numbers = pipeline.waits_for | std::views::transform([](size_t earlier) { return earlier + 1; });
    text += numbers.empty() ? "\n" : fmt::format("  (after {})\n", fmt::join(numbers, ", "));
  }
  return plan.is_whole ? text : text + "  The rest is planned once the data has given its columns.\n";
}

std::vector<std::string> box_lines(const Explained& node) {
  std::vector<std::string> lines{fmt::format("{}: {}{}", node.id, node.type, node.waits ? " (waits)" : "")};
  if (!node.columns) return {lines[0], "columns from the data"};
  for (const Field& field : *node.columns) {
    if (lines.size() > kColumnsInBox) break;
    lines.push_back(field.name + " " + type_of(field));
  }
  if (node.columns->size() > kColumnsInBox)
    lines.push_back(fmt::format("and {} more", node.columns->size() - kColumnsInBox));
  return lines;
}

/// Both languages read a character's number as the character, so no name can be taken for syntax.
std::string with_entities(std::string_view text, std::string_view lead) {
  std::string safe;
  for (const char byte : printable(text)) {
    safe += std::string_view(R"("\&#<>`|;%)").find(byte) == std::string_view::npos
                ? std::string(1, byte)
                : fmt::format("{}{};", lead, static_cast<int>(byte));
  }
  return safe;
}

std::string as_dot(const std::vector<Explained>& nodes) {
  std::string text = "digraph flow {\n  rankdir=LR\n  node [shape=box]\n";
  for (size_t i = 0; i < nodes.size(); ++i) {
    text += fmt::format("  n{} [{}label=<", i, nodes[i].waits ? "peripheries=2, " : "");
    for (const std::string& line : box_lines(nodes[i])) text += with_entities(line, "&#") + R"(<br align="left"/>)";
    text += ">]\n";
    for (const Explained::Input& input : nodes[i].inputs) {
      const std::string style = input.output == "error" ? ", color=red, style=dashed" : "";
      text += fmt::format(
          "  n{} -> n{}{}\n", input.node, i,
          input.output.empty() ? "" : fmt::format(" [label=<{}>{}]", with_entities(input.output, "&#"), style));
    }
  }
  return text + "}\n";
}

std::string as_mermaid(const std::vector<Explained>& nodes) {
  std::string text = "flowchart LR\n";
  for (size_t i = 0; i < nodes.size(); ++i) {
    std::vector<std::string> lines = box_lines(nodes[i]);
    for (std::string& line : lines) line = with_entities(line, "#");
    text += fmt::format("  n{0}{1}\"{2}\"{3}\n", i, nodes[i].waits ? "[[" : "[", fmt::join(lines, "<br/>"),
                        nodes[i].waits ? "]]" : "]");
    for (const Explained::Input& input : nodes[i].inputs) {
      const std::string label = input.output.empty() ? "" : fmt::format("|\"{}\"|", with_entities(input.output, "#"));
      text += fmt::format("  n{} {}{} n{}\n", input.node, input.output == "error" ? "-.->" : "-->", label, i);
    }
  }
  return text;
}

}  // namespace

std::span<const std::string_view> choices(ExplainFormat) {
  static constexpr auto kNames = std::to_array<std::string_view>({"text", "dot", "mermaid"});
  return kNames;
}

std::string explain(Session& session, ExplainFormat format) {
  const Flow& flow = session.bind(false);
  std::vector<Explained> nodes = explained_nodes(flow);
  const Secrets& secrets = session.run().secrets;
  for (Explained& node : nodes) {
    node.id = secrets.hide(node.id);
    for (Explained::Input& input : node.inputs) input.name = secrets.hide(input.name);
    if (!node.columns) continue;
    std::vector<Field> fields = node.columns->fields();
    for (Field& field : fields) field.name = secrets.hide(field.name);
    node.columns = Schema(std::move(fields));
  }
  return secrets.hide(format == ExplainFormat::text  ? as_text(nodes) + pipelines_as_text(flow)
                      : format == ExplainFormat::dot ? as_dot(nodes)
                                                     : as_mermaid(nodes));
}

}  // namespace rowturn
