#pragma once

#include "core/data/faults.hpp"

namespace rowturn {

/// SQL Server's times have a seventh decimal, which a `timestamp` lacks, and years that Arrow's nanoseconds do not
/// reach. This spells such texts as a timestamp is spelt, in UTC, with that decimal where it is not 0. A text that is
/// no such time is reported against `name`.
Column spell_fine_moments(const Column& texts, Faults& faults, std::string_view name);

}  // namespace rowturn
