#pragma once

#include "components/shared/grouping/key_options.hpp"
#include "components/transforms/join/join_plan.hpp"
#include "core/operator/component.hpp"

namespace rowturn {

/// Input column to reference column, or the names that both sides share.
struct KeyNames : Named<std::string> {};
void read_option(const Json& json, KeyNames& names, OptionContext& reading);
Json option_schema(Of<KeyNames>);

/// The options that `join` and `lookup` share.
struct JoinOptions {
  Reference reference;
  std::optional<KeyNames> on;
  std::optional<Selector> columns;
  std::string prefix;
  bool nulls_match = false;
  Named<std::vector<std::string>> between;
  KeyOptions keys;

  void declare(Options& options);
  void check() const;
  /// Adds what is wrong to `binding`.
  JoinPlan bind(Binding& binding, JoinKind kind) const;
};

/// Builds a table of the reference, and then yields the operator that joins the input with it.
std::unique_ptr<Operator> make_join(JoinPlan plan, Context& context);

}  // namespace rowturn
