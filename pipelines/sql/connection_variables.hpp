#pragma once

#include "core/options/options.hpp"

namespace rowturn::sql {

/// Refuses a package that uses an environment variable both in a connection string and where SQL would print it.
/// Masking the value would give a script that runs, with another meaning.
void refuse_connection_variables(const Json& package);

}  // namespace rowturn::sql
