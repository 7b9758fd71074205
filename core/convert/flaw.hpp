#pragma once

#include <string_view>

#include "core/base/errors.hpp"

namespace rowturn {

/// Why a text is not a value of some type. A parser returns a pointer to one, or null for success.
/// With `truncation` it still gives the value, cut.
struct Flaw {
  Code code;
  Diagnostic reason;
};

}  // namespace rowturn
