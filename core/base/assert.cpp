#include "core/base/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace rowturn {

void assertion_failed(const char* condition, std::source_location where) {
  std::fprintf(stderr, "%s:%u: assertion failed: %s\n", where.file_name(), where.line(), condition);
  std::abort();
}

}  // namespace rowturn
