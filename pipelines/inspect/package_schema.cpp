#include "core/options/selector.hpp"
#include "pipelines/inspect/reference.hpp"
#include "pipelines/load/node_options.hpp"

namespace rowturn {

Json options_schema(const Registry::Entry& entry) {
  const auto component = entry.make();
  Options options;
  component->declare(options);
  return options.schema();
}

Json package_schema(const Registry& registry) {
  Json types = Json::array();
  Json by_type = Json::array();
  for (const auto& [type, entry] : registry.entries()) {
    NodeOptions common;
    const auto component = entry.make();
    Options options;
    common.declare(options, entry.inputs);
    component->declare(options);
    Json node = options.schema();
    node["description"] = entry.summary;
    types.push_back(type);
    by_type.push_back(
        {{"if", {{"properties", {{"type", {{"const", type}}}}}, {"required", {"type"}}}}, {"then", std::move(node)}});
  }

  Json schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", "rowturn package"}};
  schema.update(option_schema(Of<PackageOptions>()));
  const Json node{{"$ref", "#/$defs/node"}};
  schema["properties"]["nodes"]["anyOf"] = {{{"type", "array"}, {"items", node}}, node};
  schema["$defs"]["node"] = {{"type", "object"},
                             {"required", {"id", "type"}},
                             {"properties", {{"type", or_deferred({{"enum", types}})}}},
                             {"allOf", by_type}};
  schema["$defs"]["selector"] = option_schema(Of<Selector>());
  schema["$defs"]["deferred"] = Json::parse(R"({"description": "A parameter or a property expression.", "anyOf": [
      {"type": "string", "pattern": "\\$\\{"},
      {"type": "object", "properties": {"$expr": {"type": "string"}}, "required": ["$expr"], "additionalProperties": false}]})");
  return schema;
}

}  // namespace rowturn
