#include "pipelines/inspect/reference.hpp"

#include <fmt/ranges.h>

#include "components/shared/expression/value.hpp"
#include "core/convert/table.hpp"
#include "pipelines/load/node_options.hpp"

namespace rowturn {
namespace {

/// The kinds of value that several options take, which the reference explains once.
const std::vector<std::pair<std::string, Json>>& shared_kinds() {
  static const std::vector<std::pair<std::string, Json>> kKinds{{"selector", option_schema(Of<Selector>())},
                                                                {"value", option_schema(Of<Value>())},
                                                                {"type", option_schema(Of<TypeSpec>())}};
  return kKinds;
}

struct OptionRow {
  std::string name;
  std::string takes;
  std::string by_default;
  std::string help;
};

/// Words for what a schema allows. An object with options of its own is put in `inner`.
std::string words_for(const Json& schema, Json& inner) {
  for (const auto& [name, kind] : shared_kinds()) {
    if (schema == kind) return name;
  }
  if (schema == option_schema(Of<Types>())) return "types";
  if (schema.contains("$ref")) return schema["$ref"] == "#/$defs/selector" ? "selector" : "";
  if (schema.contains("enum")) return fmt::to_string(fmt::join(schema["enum"].get<std::vector<std::string>>(), ", "));
  if (schema.contains("allOf")) return words_for(schema["allOf"][0], inner);
  if (schema.contains("items")) return "list of " + words_for(schema["items"], inner);
  if (schema.contains("anyOf")) {
    std::string words;
    for (const Json& choice : schema["anyOf"]) {
      const std::string more = words_for(choice, inner);
      if (!words.ends_with(more)) words += (words.empty() ? "" : " or ") + more;
    }
    return words;
  }
  if (schema.contains("properties")) inner = schema;
  if (schema.value("additionalProperties", Json()).is_object())
    return "name to " + words_for(schema["additionalProperties"], inner);
  static const std::map<std::string, std::string> kWords{
      {"string", "text"}, {"integer", "number"}, {"boolean", "true, false"}, {"object", "object"}};
  const Json type = schema.value("type", Json());
  return type.is_null() ? "JSON" : kWords.at(type.is_array() ? type[0] : type);
}

void add_rows(const Json& object, const std::string& prefix, std::vector<OptionRow>& rows) {
  const Json required = object.value("required", Json::array());
  for (const auto& [name, option] : object["properties"].items()) {
    Json inner;
    const bool is_required = std::ranges::count(required, Json(name)) > 0;
    rows.push_back({prefix + name, words_for(option, inner),
                    is_required                  ? "required"
                    : option.contains("default") ? option["default"].dump()
                                                 : "",
                    option["description"]});
    if (!inner.is_null()) add_rows(inner, prefix + name + ".", rows);
  }
}

std::string markdown_table(const Json& object) {
  std::vector<OptionRow> rows;
  add_rows(object, "", rows);
  if (rows.empty()) return "It has no options of its own.\n";
  std::string text = "| Option | Takes | Default | Meaning |\n|---|---|---|---|\n";
  for (const OptionRow& row : rows) {
    const bool plain = row.by_default.empty() || row.by_default == "required";
    text += fmt::format("| `{}` | {} | {} | {} |\n", row.name, row.takes,
                        plain ? row.by_default : "`" + row.by_default + "`", row.help);
  }
  return text;
}

}  // namespace

std::string what_it_takes(const Json& option) {
  Json inner;
  return words_for(option, inner);
}

std::string list_components(const Registry& registry) {
  Table table{{false, false}};
  for (const auto& [type, entry] : registry.entries()) table.rows.push_back({type, entry.summary});
  return table.text();
}

std::string describe_component(const Registry& registry, const std::string& type) {
  const Registry::Entry& entry = registry.find(type);
  std::vector<OptionRow> rows;
  add_rows(options_schema(entry), "", rows);
  std::string text = fmt::format("{}: {}\n", type, entry.summary);
  for (const OptionRow& row : rows) {
    const bool plain = row.by_default.empty() || row.by_default == "required";
    text += fmt::format("\n  {} ({}{}{})\n      {}\n", row.name, row.takes,
                        row.by_default.empty() ? ""
                        : plain                ? "; "
                                               : "; default ",
                        row.by_default, row.help);
  }
  return text;
}

std::string reference_markdown(const Registry& registry) {
  std::string text =
      "# Option reference\n\n"
      "`rowturn components --markdown` writes this page from the components' own declarations. An option that takes a "
      "list also\n"
      "takes a single item. [packages.md](packages.md) explains selectors, values and types.\n\n## Every node\n\n";
  NodeOptions common;
  Options options;
  common.declare(options, Inputs::one);
  text += markdown_table(options.schema());
  for (const auto& [type, entry] : registry.entries())
    text += fmt::format("\n## {}\n\n{}\n\n{}", type, entry.summary, markdown_table(options_schema(entry)));
  for (const auto& [name, kind] : shared_kinds())
    text += fmt::format("\n## A {} as an object\n\n{}", name, markdown_table(kind["anyOf"][1]));
  return text;
}

}  // namespace rowturn
