#include "core/options/selector.hpp"

#include <re2/re2.h>

namespace rowturn {

void read_option(const Json& json, Pattern& pattern, OptionContext& reading) {
  std::string text;
  read_option(json, text, reading);
  pattern.regex = std::make_shared<RE2>(text, RE2::Quiet);
  if (!pattern.regex->ok()) refuse("{} is not a regular expression: {}", quote(text), pattern.regex->error());
}

Json option_schema(Of<Pattern>) { return {{"type", "string"}}; }

void read_option(const Json& json, std::shared_ptr<Selector>& selector, OptionContext& reading) {
  selector = std::make_shared<Selector>();
  read_option(json, *selector, reading);
}

Json option_schema(Of<std::shared_ptr<Selector>>) { return {{"$ref", "#/$defs/selector"}}; }

void Selector::declare(Options& options) {
  options.optional("names", names, "Columns by name, in this order.");
  options.optional("contains", contains, "Columns whose name holds one of these texts.");
  options.optional("prefix", prefix, "Columns whose name starts with one of these.");
  options.optional("suffix", suffix, "Columns whose name ends with one of these.");
  options.optional("regex", regex, "Columns in whose name one of these RE2 patterns is found.");
  options.optional("except", except, "Columns to leave out; alone, it starts from all columns.");
  options.shorthand("names");
}

bool Selector::has_patterns() const { return !(contains.empty() && prefix.empty() && suffix.empty() && regex.empty()); }

bool Selector::matches(const std::string& name) const {
  using std::ranges::any_of;
  return (!names && !has_patterns() && except) ||
         any_of(contains, [&](const std::string& part) { return name.find(part) != std::string::npos; }) ||
         any_of(prefix, [&](const std::string& part) { return name.starts_with(part); }) ||
         any_of(suffix, [&](const std::string& part) { return name.ends_with(part); }) ||
         any_of(regex, [&](const Pattern& pattern) { return RE2::PartialMatch(name, *pattern.regex); });
}

std::vector<Picked> Selector::matching(const Schema& schema, std::span<const size_t> spared) const {
  Problems problems;
  std::vector<bool> taken(schema.size());
  if (except) {
    problems.attempt("except", [&] {
      for (const Picked& left_out : except->pick(schema)) taken[left_out.column] = true;
    });
  }
  std::vector<Picked> picked;
  const auto add = [&](size_t column, const std::string& name) {
    if (!taken[column]) picked.push_back({column, name});
    taken[column] = true;
  };
  for (const std::string& name : names.value_or(std::vector<std::string>())) {
    problems.attempt({}, [&] { add(schema.column(name), name); });
  }
  problems.raise();
  if (names && !has_patterns()) return picked;  // `types` may hold thousands of these
  for (const size_t column : spared) taken[column] = true;
  for (size_t column = 0; column < schema.size(); ++column) {
    if (matches(schema[column].name)) add(column, schema[column].name);
  }
  return picked;
}

std::vector<Picked> Selector::pick(const Schema& schema, std::span<const size_t> spared) const {
  std::vector<Picked> picked = matching(schema, spared);
  const bool none_wanted = names && names->empty() && !has_patterns();
  if (picked.empty() && !none_wanted && !schema.found_nothing) {
    refuse("no column matches (in a pattern, case counts){}", suggest("", schema.names()));
  }
  return picked;
}

std::vector<Picked> all_but(const Schema& schema, std::span<const size_t> taken) {
  std::vector<bool> left_out(schema.size());
  for (const size_t column : taken) left_out[column] = true;
  std::vector<Picked> rest;
  for (size_t column = 0; column < schema.size(); ++column) {
    if (!left_out[column]) rest.push_back({column, schema[column].name});
  }
  return rest;
}

}  // namespace rowturn
