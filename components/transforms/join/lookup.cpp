#include "components/components.hpp"
#include "components/shared/sql/description.hpp"
#include "components/transforms/join/join_options.hpp"

namespace rowturn {
namespace {

enum class Duplicates : uint8_t { fail, first };

std::span<const std::string_view> choices(Duplicates) {
  static constexpr auto kNames = std::to_array<std::string_view>({"fail", "first"});
  return kNames;
}

std::any describe_lookup(const JoinPlan& plan) {
  if (plan.folding.any()) return described::Untranslatable{"ignore_in_keys"};
  if (plan.nulls_match) return described::Untranslatable{"nulls_match"};
  if (!plan.ranges.empty()) return described::Untranslatable{"between"};
  return plan;
}

class Lookup : public Component {
 public:
  void declare(Options& options) override {
    options_.declare(options);
    options.optional(
        "duplicates", duplicates_,
        "What a key that the reference repeats does. With between, it is repeated only where two rows match.");
  }

  void check() const override {
    options_.check();
    if (options_.on && options_.on->empty() && options_.between.empty()) refuse("on: give at least one column");
  }

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    JoinPlan plan = options_.bind(binding, JoinKind::left);
    if (!binding.empty()) return nullptr;
    plan.is_lookup = true;
    plan.first_wins = duplicates_ == Duplicates::first;
    auto lookup = make_join(plan, binding.context);
    lookup->description = describe_lookup(plan);
    return lookup;
  }

 private:
  JoinOptions options_;
  Duplicates duplicates_ = Duplicates::fail;
};

}  // namespace

void add_lookup(Registry& registry) {
  registry.add<Lookup>("lookup", Inputs::one,
                       "Adds the columns of the reference row with the same key. A miss is no_match.");
}

}  // namespace rowturn
