#include "tools/runner/components.hpp"

#include <dlfcn.h>

namespace rowturn {
namespace {

const Registry& load_all_components() {
  void* const library = dlopen(ROWTURN_COMPONENTS_LIBRARY, RTLD_LAZY);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "rowturn_components_for");
  if (entry == nullptr) fail("the runner is not installed whole: {}", dlerror());  // NOLINT(concurrency-mt-unsafe)
  const Registry* all = reinterpret_cast<const Registry* (*)(const char*)>(entry)(ROWTURN_VERSION);
  if (all == nullptr)
    fail("{} belongs to another version of the runner; install both again", ROWTURN_COMPONENTS_LIBRARY);
  return *all;
}

}  // namespace

Registry runner_components() {
  Registry registry = light_components();
  registry.fall_back_on(load_all_components);
  return registry;
}

}  // namespace rowturn
