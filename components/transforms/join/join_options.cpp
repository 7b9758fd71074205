#include "components/transforms/join/join_options.hpp"

namespace rowturn {
namespace {

Type type_to_compare(const Field& ours, const Type& so_far, const Field& theirs) {
  if (const auto type = common_key_type(so_far, theirs.type)) return *type;
  refuse(R"({} is {}, and the reference's {} is {}; give them one type with "types")", quote(ours.name),
         ours.type.name(), quote(theirs.name), theirs.type.name());
}

size_t column_on(std::string_view side, const Schema& schema, const std::string& name) try {
  return schema.column(name);
} catch (const PackageError& error) {
  refuse("in the {}, {}", side, error.diagnostic());
}

JoinPlan::Key key_for(const std::string& ours, const std::string& theirs, const JoinPlan& plan) {
  const size_t input = column_on("input", plan.input, ours);
  const size_t reference = column_on("reference", plan.reference, theirs);
  return {input, reference, type_to_compare(plan.input[input], plan.input[input].type, plan.reference[reference])};
}

JoinPlan::Range range_for(const std::string& ours, std::span<const std::string> bounds, const JoinPlan& plan) {
  JoinPlan::Range range{column_on("input", plan.input, ours), column_on("reference", plan.reference, bounds[0]),
                        column_on("reference", plan.reference, bounds[1])};
  const Field& value = plan.input[range.input];
  require_declared(value, "compare");
  range.type = value.type;
  for (const size_t bound : {range.from, range.to}) {
    require_declared(plan.reference[bound], "compare");
    range.type = type_to_compare(value, range.type, plan.reference[bound]);
  }
  return range;
}

}  // namespace

void read_option(const Json& json, KeyNames& names, OptionContext& reading) {
  if (json.is_object()) return read_option(json, static_cast<Named<std::string>&>(names), reading);
  std::vector<std::string> shared;
  read_option(json, shared, reading);
  for (const std::string& name : shared) names.emplace_back(name, name);
}

Json option_schema(Of<KeyNames>) {
  return {{"anyOf", {option_schema(Of<Named<std::string>>()), option_schema(Of<std::vector<std::string>>())}}};
}

void JoinOptions::declare(Options& options) {
  options.required("reference", reference,
                   "The second input, in which to look. It spills if it does not fit in memory.");
  options.optional(
      "on", on,
      "Input column to reference column, or the names that both have. It is required, unless between is set.");
  options.optional("columns", columns, "The reference's columns to add. Unset, those that are not in on.");
  options.optional("prefix", prefix, "Goes before the names of the added columns.");
  options.optional("nulls_match", nulls_match, "Whether a null key matches a null key.");
  options.optional(
      "between", between,
      "Input column to two reference columns, From and To, for which From <= it < To must hold. A null bound is open.");
  keys.declare(options);
}

void JoinOptions::check() const {
  if (!on && between.empty()) refuse("on: is required");
  for (const auto& [name, bounds] : between) {
    if (bounds.size() != 2)
      refuse(R"(between: give {} two columns of the reference, as in ["From", "To"])", quote(name));
  }
}

JoinPlan JoinOptions::bind(Binding& binding, JoinKind kind) const {
  JoinPlan plan{.input = binding.input(),
                .reference = binding.reference.value_or(Schema()),
                .kind = kind,
                .nulls_match = nulls_match,
                .folding = keys.folding()};
  plan.output = Schema(plan.input.fields());
  std::vector<size_t> matched;
  for (const auto& entry : on.value_or(KeyNames())) {
    binding.attempt(
        "on", [&] { matched.push_back(plan.keys.emplace_back(key_for(entry.first, entry.second, plan)).reference); });
  }
  for (const auto& entry : between) {
    binding.attempt("between", [&] { plan.ranges.push_back(range_for(entry.first, entry.second, plan)); });
  }
  if (!binding.empty() || kind == JoinKind::semi || kind == JoinKind::anti) return plan;

  // In a full join, the key columns hold the reference's keys too.
  for (const JoinPlan::Key& key : plan.keys) {
    if (kind == JoinKind::full) plan.output.set_type(key.input, key.type);
  }
  plan.added =
      for_option("columns", [&] { return columns ? columns->pick(plan.reference) : all_but(plan.reference, matched); });
  for (const Picked& added : plan.added) {
    const std::string name = prefix + added.name;
    if (plan.output.find_exactly(name)) {
      binding.add("columns",
                  fmt::format(R"(the input already has a column {}; set "prefix", or leave it out)", quote(name)));
    }
    plan.output.add({name, plan.reference[added.column].type, plan.reference[added.column].origin});
  }
  return plan;
}

}  // namespace rowturn
