#pragma once

#include <set>

#include <rowturn/package.hpp>
#include "core/operator/context.hpp"

namespace rowturn {

/// A package's parameters in one run. It puts their values in `run.parameters`, and expands what refers to them.
class Parameters {
 public:
  Parameters(const Json& declared, const RunOptions& options, Run& run, Problems& problems);

  /// See `OptionContext::resolve`.
  std::optional<OptionContext::Resolved> resolve(const Json& json, bool verbatim) const;
  /// The variables that were read so far, each by its `${env.NAME}`.
  const std::map<std::string, std::string>& environment() const { return environment_; }

 private:
  Json value_of(const std::string& name) const;
  OptionContext::Resolved expand(std::string_view text) const;

  Run& run_;
  std::set<std::string> given_;
  std::set<std::string> missing_;
  mutable std::map<std::string, std::string> environment_;
};

}  // namespace rowturn
