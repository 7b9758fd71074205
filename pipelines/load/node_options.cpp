#include "pipelines/load/node_options.hpp"

#include <charconv>

namespace rowturn {

void OnError::declare(Options& options) {
  options.optional("default", otherwise, "For the codes that are not listed.");
  for (size_t code = 0; code < kCodes; ++code)
    options.optional(name_of(static_cast<Code>(code)), by_code[code], "For this code.");
  options.shorthand("default");
}

void read_option(const Json& json, MaxErrors& limit, OptionContext& reading) {
  const std::string text = scalar_text(json);
  if (!text.ends_with('%')) return read_option(json, limit.rows, reading);
  double percent = -1;
  const auto [end, error] = std::from_chars(text.data(), &text.back(), percent, std::chars_format::fixed);
  if (end != &text.back() || !(percent >= 0 && percent <= 100))
    refuse_value(json, R"(a count, or a share from "0%" to "100%")");
  limit.percent = percent;
}

Json option_schema(Of<MaxErrors>) { return {{"type", {"integer", "string"}}, {"pattern", "^[0-9.]+%?$"}}; }

void NodeOptions::declare(Options& options, Inputs inputs) {
  options.required("id", id, "The node's name.");
  options.required("type", type, "Its component.");
  if (inputs != Inputs::none)
    options.required("from", from, "The output that it reads: id, id.error or id.NAME. A source has none.");
  options.optional("description", description, "A note for readers.");
  options.optional("on_error", on_error,
                   "fail, redirect or ignore, or an object from error code to one of those. Unset, redirect if the "
                   "error rows reach a sink, a host or a reference, else fail.");
  options.optional("max_errors", max_errors,
                   R"(The most rows that may be redirected or ignored: a count, or a share such as "5%".)");
}

ErrorPolicy NodeOptions::policy(bool errors_are_read, bool errors_are_kept) const {
  ErrorPolicy policy;
  const Disposition otherwise =
      on_error.otherwise.value_or(errors_are_kept ? Disposition::redirect : Disposition::fail);
  std::ranges::transform(on_error.by_code, policy.by_code.begin(),
                         [&](auto given) { return given.value_or(otherwise); });
  if (!errors_are_read && std::ranges::count(policy.by_code, Disposition::redirect) > 0) {
    refuse(R"(redirected rows would be lost; add a node with "from": {})", quote(id + ".error"));
  }
  policy.max_rows = max_errors.rows;
  policy.max_percent = max_errors.percent;
  return policy;
}

void PackageOptions::declare(Options& options) {
  options.optional("version", version, "The version of the package format.");
  options.optional("name", name, "The package's name.");
  options.optional("description", description, "A note for readers.");
  options.optional("$schema", schema, "A JSON Schema for editors.");
  options.optional("parameters", parameters, "Each parameter's default; null makes it required.");
  options.required("nodes", nodes, "The sources, transforms and sinks, in any order.");
}

void read_option(const Json& json, PackageOptions::Later& later, OptionContext&) { later.json = &json; }

Json option_schema(Of<PackageOptions::Later>) { return {{"type", "object"}}; }

}  // namespace rowturn
