#pragma once

// All that a host needs: to run packages, and to write a component of its own.

#include <rowturn/package.hpp>
#include "components/shared/arrow/interchange.hpp"
#include "core/options/types.hpp"
