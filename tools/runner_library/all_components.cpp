// What the runner loads for a package that needs more than the light components.

#include "components/components.hpp"

extern "C" const rowturn::Registry* rowturn_all_components() {
  static const rowturn::Registry kAll = rowturn::standard_components();
  return &kAll;
}
