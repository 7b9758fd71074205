#include "core/runtime/pipeline.hpp"

namespace rowturn {

void on_behalf_of(const Context& context, const std::function<void()>& step) {
  const auto named = [&](RunError error) {
    if (error.node.empty()) error.node = context.node;
    return error;
  };
  try {
    step();
  } catch (const RunError& error) {
    throw named(error);
  } catch (const PackageError& error) {
    Problems problems;
    problems.absorb(error, context.node);
    problems.raise();
  } catch (const std::bad_alloc&) {
    throw named(RunError("the system has no more memory; lower --memory to spill sooner"));
  } catch (const std::exception& error) {
    throw named(RunError(error.what()));
  }
}

}  // namespace rowturn
