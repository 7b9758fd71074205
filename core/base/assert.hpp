#pragma once

#include <source_location>

namespace rowturn {

[[noreturn]] void assertion_failed(const char* condition, std::source_location where = std::source_location::current());

}  // namespace rowturn

/// States what the code relies on. Debug and sanitizer builds check it; a release build does not evaluate it.
#ifdef NDEBUG
#define ROWTURN_ASSERT(condition) static_cast<void>(sizeof(condition))
#else
#define ROWTURN_ASSERT(condition) ((condition) ? static_cast<void>(0) : ::rowturn::assertion_failed(#condition))
#endif
