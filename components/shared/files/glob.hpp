#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/operator/context.hpp"

namespace rowturn {

/// A `name=value` folder.
struct Partition {
  std::string name;
  std::optional<std::string> value;
};

struct GlobMatch {
  std::string path;
  std::string below_fixed_folders;
  std::vector<Partition> partitions;  ///< of the folders that a wildcard matched
};

/// The files that a path names, in name order, without the run's own outputs. Fails if there is none.
std::vector<GlobMatch> expand_glob(const InputPath& path, Context& context);

}  // namespace rowturn
