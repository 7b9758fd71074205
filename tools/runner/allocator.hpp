#pragma once

#include <cstddef>

// Settings for the whole process, which only a host may change.

namespace rowturn {

/// Call it before any thread starts.
void tune_allocator();
/// Keeps the freed memory that the allocator holds back in proportion to a run's limit.
void fit_allocator_to(size_t memory_limit);

}  // namespace rowturn
