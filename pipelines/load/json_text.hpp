#pragma once

#include "core/options/options.hpp"

namespace rowturn {

constexpr size_t kDeepestJson = 64;

/// Parses JSON with comments. Refuses bad syntax and deep nesting; adds repeated keys, and numbers that would lose
/// digits, to `problems`.
Json parse_json(std::string_view text, Problems& problems);
/// The same, but refuses those too.
Json parse_json(std::string_view text);

}  // namespace rowturn
