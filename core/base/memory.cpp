#include "core/base/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace rowturn {

size_t default_memory_limit() {
  auto most = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) most = std::min<size_t>(most, limit.rlim_cur);
  }
  const auto lower_to = [&](const std::filesystem::path& file) {
    if (size_t bytes = 0; std::ifstream(file) >> bytes) most = std::min(most, bytes);
  };
  lower_to("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path group = "/sys/fs/cgroup";
    lower_to(group / "memory.max");
    for (const auto& part : std::filesystem::path(line.substr(4))) lower_to((group /= part) / "memory.max");
  }
  return most / 2;
}

}  // namespace rowturn
