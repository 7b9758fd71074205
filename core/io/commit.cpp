#include "core/io/commit.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/errors.hpp"

namespace rowturn {

Commit::~Commit() {
  while (!changes_.empty()) changes_.pop_back();  // a later file may lie in a folder that an earlier one made
}

void Commit::prepare() {
  for (const auto& change : changes_) change->prepare();
}

void Commit::commit() {
  if (on_start) on_start();
  std::ranges::stable_partition(changes_, &StagedOutput::is_database);
  for (const auto& change : changes_) change->stage();
  std::vector<std::string> done;
  for (const auto& change : changes_) {
    try {
      change->commit();
    } catch (const RunError& error) {
      if (done.empty()) throw;
      fail("{}; already committed: {}", error.what(), fmt::join(done, ", "));
    }
    done.push_back(change->name());
  }
}

}  // namespace rowturn
