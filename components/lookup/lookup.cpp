#include "components/components.hpp"
#include "components/grouping/key_options.hpp"
#include "components/lookup/lookup_table.hpp"

namespace rowturn {
namespace {

enum class Duplicates : uint8_t { fail, first };

std::span<const std::string_view> choices(Duplicates) {
  static constexpr auto kNames = std::to_array<std::string_view>({"fail", "first"});
  return kNames;
}

/// Input column to reference column, or the names that both sides share.
struct Matches : Named<std::string> {};

void read_option(const Json& json, Matches& matches, Reading& reading) {
  if (json.is_object()) return read_option(json, static_cast<Named<std::string>&>(matches), reading);
  std::vector<std::string> names;
  read_option(json, names, reading);
  for (const std::string& name : names) matches.emplace_back(name, name);
}

Json option_schema(Of<Matches>) {
  return {{"anyOf", {option_schema(Of<Named<std::string>>()), option_schema(Of<std::vector<std::string>>())}}};
}

class Lookup : public Component {
 public:
  void declare(Options& options) override {
    options.required("reference", reference_, "The output to look in. It must fit in memory.");
    options.required("on", on_, "Input column to reference column, or the names that both have.");
    options.optional("columns", columns_, "The reference's columns to add. Unset, those that are not in on.");
    options.optional("duplicates", duplicates_, "What a key that the reference repeats does.");
    key_options_.declare(options);
  }

  void check() const override {
    if (on_.empty()) refuse("on: give at least one column");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    LookupPlan plan{binding.input(), binding.reference.value_or(Schema())};
    plan.first_wins = duplicates_ == Duplicates::first;
    plan.folding = key_options_.folding();
    std::vector<size_t> matched;
    for (const auto& entry : on_) {
      binding.attempt(
          "on", [&] { matched.push_back(plan.keys.emplace_back(key_for(entry.first, entry.second, plan)).reference); });
    }
    if (!binding.empty()) return nullptr;

    plan.added = for_option(
        "columns", [&] { return columns_ ? columns_->pick(plan.reference) : all_but(plan.reference, matched); });
    Schema output(plan.input.fields());
    for (const Picked& added : plan.added) {
      if (output.find_exactly(added.name)) {
        binding.add("columns",
                    fmt::format("the input already has a column {}; leave it out, or rename it with a select",
                                quote(added.name)));
      }
      output.add({added.name, plan.reference[added.column].type, plan.reference[added.column].origin});
    }
    return make_lookup(std::move(plan), std::move(output), binding.context);
  }

 private:
  static LookupPlan::Key key_for(const std::string& ours, const std::string& theirs, const LookupPlan& plan) {
    const size_t input = plan.input.column(ours);
    const size_t reference = plan.reference.column(theirs);
    if (const auto type = meet_as_keys(plan.input[input].type, plan.reference[reference].type))
      return {input, reference, *type};
    refuse(R"({} is {}, and the reference's {} is {}; give them one type with "types")", quote(ours),
           plan.input[input].type.name(), quote(theirs), plan.reference[reference].type.name());
  }

  Reference reference_;
  Matches on_;
  std::optional<Selector> columns_;
  Duplicates duplicates_ = Duplicates::fail;
  KeyOptions key_options_;
};

}  // namespace

void add_lookup(Registry& registry) {
  registry.add<Lookup>("lookup", Inputs::one,
                       "Adds the columns of the reference row with the same key. A miss is no_match.");
}

}  // namespace rowturn
