#pragma once

#include "core/component.hpp"
#include "core/data/keys.hpp"
#include "core/options/selector.hpp"

namespace rowturn {

/// How a lookup's input meets its reference.
struct LookupPlan {
  struct Key {
    size_t input;
    size_t reference;
    Type type;  ///< in which the two are compared
  };

  Schema input;
  Schema reference;
  std::vector<Key> keys;
  std::vector<Picked> added;
  bool first_wins = false;
  KeyFolding folding;
};

/// Indexes the reference, and then yields the operator that probes it.
std::unique_ptr<Operator> make_lookup(LookupPlan plan, Schema output, Context& context);

}  // namespace rowturn
