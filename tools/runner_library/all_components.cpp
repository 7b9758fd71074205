// What the runner loads for a package that needs more than the light components.

#include "components/components.hpp"

/// Null for a runner of another version, whose types may be laid out otherwise.
extern "C" const rowturn::Registry* rowturn_components_for(const char* version) {
  if (std::string_view(version) != ROWTURN_VERSION) return nullptr;
  static const rowturn::Registry kAll = rowturn::standard_components();
  return &kAll;
}
