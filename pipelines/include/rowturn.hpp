#pragma once

// All that a host needs: to run packages, and to write a component of its own.

#include "components/arrow/interchange.hpp"
#include "core/options/types.hpp"
#include "pipelines/package.hpp"
