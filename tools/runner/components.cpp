#include "tools/runner/components.hpp"

#include <dlfcn.h>

namespace rowturn {
namespace {

const Registry& load_all_components() {
  void* const library = dlopen(ROWTURN_COMPONENTS_LIBRARY, RTLD_LAZY);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "rowturn_all_components");
  if (entry == nullptr) fail("the runner is not installed whole: {}", dlerror());  // NOLINT(concurrency-mt-unsafe)
  return *reinterpret_cast<const Registry* (*)()>(entry)();
}

}  // namespace

Registry runner_components() {
  Registry registry = light_components();
  registry.fall_back_on(load_all_components);
  return registry;
}

}  // namespace rowturn
