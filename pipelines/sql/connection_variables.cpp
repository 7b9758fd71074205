#include "pipelines/sql/connection_variables.hpp"

#include <re2/re2.h>

#include <set>

namespace rowturn::sql {
namespace {

/// Adds the parameters and variables that `option` uses, also by way of other parameters.
void add_uses(const Json& option, const Json& parameters, std::set<std::string>& names) {
  static const RE2 kUse(R"(\$\{([^}]+)\}|@\[(?:[^\]:]*::)?([^\]]+)\]|@([\pL\pN_]+))");
  const std::string text = option.dump();
  absl::string_view rest = text;
  for (std::array<std::string, 3> forms; RE2::FindAndConsume(&rest, kUse, forms.data(), &forms[1], &forms[2]);) {
    const std::string name = forms[0] + forms[1] + forms[2];
    if (names.insert(name).second && parameters.contains(name)) add_uses(parameters[name], parameters, names);
  }
}

}  // namespace

void refuse_connection_variables(const Json& package) {
  const Json parameters = package.value("parameters", Json::object());
  std::set<std::string> in_connections;
  for (const Json& node : package["nodes"]) add_uses(node.value("connection", Json()), parameters, in_connections);
  std::vector<Problem> problems;
  for (const Json& node : package["nodes"]) {
    for (const auto& option : node.items()) {
      if (option.key() == "connection" || option.key() == "path" || option.key() == "description") continue;
      std::set<std::string> used;
      add_uses(option.value(), parameters, used);
      for (const std::string& name : used) {
        if (!name.starts_with("env.") || !in_connections.contains(name)) continue;
        problems.push_back({scalar_text(node["id"]), option.key(),
                            fmt::format("${{{}}} is part of a connection string, and the SQL would show it; if it is "
                                        "no secret, give it here by another variable",
                                        name)});
      }
    }
  }
  if (!problems.empty()) throw PackageError(std::move(problems));
}

}  // namespace rowturn::sql
