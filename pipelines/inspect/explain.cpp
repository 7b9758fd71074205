#include "pipelines/inspect/explain.hpp"

#include <fmt/ranges.h>
#include <ranges>

#include "core/convert/table.hpp"

namespace rowturn {
namespace {

constexpr size_t kColumnsInBox = 12;

std::vector<Plan::Edge> edges_of(const Plan::Node& node) {
  std::vector<Plan::Edge> edges = node.inputs;
  if (node.reference) edges.push_back(*node.reference);
  return edges;
}

std::string type_of(const Field& field) { return field.to_infer ? "to be inferred" : field.type.name(); }

std::string as_text(const Plan& plan) {
  std::string text;
  for (const Plan::Node& node : plan.nodes) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : "\n", printable(node.id), node.type);
    const char* separator = " from ";
    for (const Plan::Edge& edge : edges_of(node))
      text += std::exchange(separator, ", ") + printable(plan.name_of(edge));
    text += node.waits ? " (waits for an input to end)\n" : "\n";
    if (!node.columns) {
      text += "  unchecked: the data gives its columns\n";
      continue;
    }
    Table table{{false, false, false, false}};
    for (const Field& field : *node.columns)
      table.rows.push_back({"", field.name, type_of(field), "from " + field.origin});
    text += table.text();
    for (const std::string& name : node.outputs_read) {
      text += fmt::format("  {}: {}\n", printable(node.id + "." + name),
                          name != "error"
                              ? "the same columns"
                              : "the faulty row, then error_code, error_column, error_message, error_node, error_line");
    }
  }
  return text;
}

std::string describe(const Plan::Step& step, const Plan& plan) {
  using enum StepAction;
  std::string id = printable(plan.nodes[step.node].id) + (step.infers_types ? " (infer)" : "");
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
std::string pipelines_as_text(const Plan& plan) {
  std::string text = "\npipelines, in order:\n";
  for (size_t number = 0; number < plan.pipelines.size(); ++number) {
    const Plan::Pipeline& pipeline = plan.pipelines[number];
    text += fmt::format("  {}. {}", number + 1, describe(pipeline.steps[0], plan));
    for (size_t index = 1; index < pipeline.steps.size(); ++index) {
      const Plan::Step& step = pipeline.steps[index];
      const Plan::Step& parent = pipeline.steps[step.parent];
      if (step.parent + 1 != index || !step.output.empty()) {
        text += "\n     " + (parent.action == StepAction::replay ? describe(parent, plan)
                                                                 : printable(plan.name_of({parent.node, step.output})));
      }
      text += " -> " + describe(step, plan);
    }
    const auto numbers = pipeline.waits_for | std::views::transform([](size_t earlier) { return earlier + 1; });
    text += numbers.empty() ? "\n" : fmt::format("  (after {})\n", fmt::join(numbers, ", "));
  }
  return plan.is_whole ? text : text + "  The rest is planned once the data has given its columns.\n";
}

std::vector<std::string> box_lines(const Plan::Node& node) {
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

std::string as_dot(const std::vector<Plan::Node>& nodes) {
  std::string text = "digraph flow {\n  rankdir=LR\n  node [shape=box]\n";
  for (size_t i = 0; i < nodes.size(); ++i) {
    text += fmt::format("  n{} [{}label=<", i, nodes[i].waits ? "peripheries=2, " : "");
    for (const std::string& line : box_lines(nodes[i])) text += with_entities(line, "&#") + R"(<br align="left"/>)";
    text += ">]\n";
    for (const Plan::Edge& input : edges_of(nodes[i])) {
      const std::string style = input.output == "error" ? ", color=red, style=dashed" : "";
      text += fmt::format(
          "  n{} -> n{}{}\n", input.node, i,
          input.output.empty() ? "" : fmt::format(" [label=<{}>{}]", with_entities(input.output, "&#"), style));
    }
  }
  return text + "}\n";
}

std::string as_mermaid(const std::vector<Plan::Node>& nodes) {
  std::string text = "flowchart LR\n";
  for (size_t i = 0; i < nodes.size(); ++i) {
    std::vector<std::string> lines = box_lines(nodes[i]);
    for (std::string& line : lines) line = with_entities(line, "#");
    text += fmt::format("  n{0}{1}\"{2}\"{3}\n", i, nodes[i].waits ? "[[" : "[", fmt::join(lines, "<br/>"),
                        nodes[i].waits ? "]]" : "]");
    for (const Plan::Edge& input : edges_of(nodes[i])) {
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

std::string explain(const Plan& plan, ExplainFormat format) {
  if (format == ExplainFormat::text) return as_text(plan) + pipelines_as_text(plan);
  return format == ExplainFormat::dot ? as_dot(plan.nodes) : as_mermaid(plan.nodes);
}

}  // namespace rowturn
