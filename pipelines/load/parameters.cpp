#include "pipelines/load/parameters.hpp"

#include <cstdlib>

#include "components/shared/expression/expression.hpp"
#include "core/base/unicode.hpp"
#include "pipelines/load/json_text.hpp"

namespace rowturn {
namespace {

[[noreturn]] void refuse_unknown(const std::string& name, const Json& declared) {
  std::vector<std::string_view> names;
  for (const auto& entry : declared.get_ref<const Json::object_t&>()) names.emplace_back(entry.first);
  refuse("the package has no parameter {}{}", quote(name), suggest(name, names));
}

Json from_command_line(const std::string& text, const Json& by_default) {
  if (!is_utf8(text)) refuse("{} is not UTF-8", quote(text));
  if (by_default.is_string() || by_default.is_null()) return text;
  return parse_json(text);
}

}  // namespace

Parameters::Parameters(const Json& declared, const RunOptions& options, Run& run, Problems& problems) : run_(run) {
  for (const auto& entry : options.set) given_.insert(entry.first);
  for (const auto& entry : options.parameters.items()) given_.insert(entry.key());
  for (const std::string& name : given_) {
    if (!declared.contains(name)) problems.attempt("--set", [&] { refuse_unknown(name, declared); });
  }
  for (const auto& entry : declared.items()) {
    const std::string& name = entry.key();
    Json value;
    const bool known = problems.attempt("parameters." + name, [&] {
      if (options.parameters.contains(name)) {
        value = options.parameters[name];
      } else if (options.set.contains(name)) {
        value = from_command_line(options.set.at(name), entry.value());
      } else if (entry.value().is_null()) {
        refuse("it has no default; give it with --set {}=VALUE", name);
      } else {
        value = resolve(entry.value(), false).value_or(OptionContext::Resolved{entry.value()}).value;
      }
    });
    if (!known) missing_.insert(name);
    run.parameters[name] = std::move(value);
  }
}

Json Parameters::value_of(const std::string& name) const {
  if (name.starts_with("env.")) {
    const char* value = std::getenv(name.substr(4).c_str());  // NOLINT(concurrency-mt-unsafe): nothing of ours sets any
    if (value == nullptr) refuse("the environment variable {} is not set", name.substr(4));
    if (!is_utf8(value)) refuse("the environment variable {} is not UTF-8", name.substr(4));
    run_.secrets.add(value, "${" + name + "}");
    environment_["${" + name + "}"] = value;
    return value;
  }
  if (!run_.parameters.contains(name)) refuse_unknown(name, run_.parameters);
  if (missing_.contains(name)) refuse("the parameter {} has no value", quote(name));
  return run_.parameters[name];
}

OptionContext::Resolved Parameters::expand(std::string_view text) const {
  std::string expanded;
  bool starts_with_given = false;
  for (size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with("$${")) {
      expanded += "${";
      at += 3;
    } else if (text.substr(at).starts_with("${")) {
      const size_t end = text.find('}', at);
      if (end == std::string_view::npos) refuse("a ${{ is not closed; write $${{ for those two characters");
      const std::string name(text.substr(at + 2, end - at - 2));
      starts_with_given = starts_with_given || (at == 0 && given_.contains(name));
      if (at == 0 && end + 1 == text.size()) return {value_of(name), starts_with_given};
      expanded += scalar_text(value_of(name));
      at = end + 1;
    } else {
      expanded += text[at++];
    }
  }
  return {expanded, starts_with_given};
}

std::optional<OptionContext::Resolved> Parameters::resolve(const Json& json, bool verbatim) const {
  if (json.is_object() && json.contains("$expr")) {
    if (json.size() > 1 || !json["$expr"].is_string())
      refuse(R"("$expr" stands alone in its object, with an expression as text)");
    const Json value = evaluate_property(json["$expr"], run_);
    const auto starts_it = [&](const std::string& name) {
      return scalar_text(json["$expr"]).find(name) != std::string::npos && run_.parameters.contains(name) &&
             scalar_text(value).starts_with(scalar_text(run_.parameters[name])) &&
             !scalar_text(run_.parameters[name]).empty();
    };
    return OptionContext::Resolved{value, std::ranges::any_of(given_, starts_it)};
  }
  if (verbatim || !json.is_string() || json.get_ref<const std::string&>().find("${") == std::string::npos)
    return std::nullopt;
  return expand(json.get_ref<const std::string&>());
}

}  // namespace rowturn
