#pragma once

#include "core/data/column.hpp"

namespace rowturn {

/// Floats of 16 or 32 bits as the float64 of the digits that they show: 19.99, and not 19.989999771118164.
Column widen_as_shown(const Column& floats);

}  // namespace rowturn
