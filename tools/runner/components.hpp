#pragma once

#include "components/components.hpp"

namespace rowturn {

/// The standard components. All but the light ones come from a library that is loaded when one is first needed.
Registry runner_components();

}  // namespace rowturn
