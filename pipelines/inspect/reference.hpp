#pragma once

#include "core/operator/component.hpp"

// What follows from the components' declarations of their options.

namespace rowturn {

/// The JSON Schema of a package.
Json package_schema(const Registry& registry);

/// The JSON Schema of one component's own options.
Json options_schema(const Registry::Entry& entry);

/// A few words for the values of an option in such a schema: "number", "list of text", "keep, drop".
std::string what_it_takes(const Json& option);

/// Each component on a line.
std::string list_components(const Registry& registry);
/// One component's options, for a terminal. Refuses an unknown type.
std::string describe_component(const Registry& registry, const std::string& type);
/// The reference page.
std::string reference_markdown(const Registry& registry);

}  // namespace rowturn
