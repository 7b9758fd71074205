#pragma once

#include <rowturn/package.hpp>
#include "tools/runner/run_flags.hpp"

namespace rowturn {

/// Runs the package that `load` gives, and tells how it went. Throws what the run throws.
/// `extend` may add to the run before it starts.
void run_package(const std::function<Package()>& load, const RunFlags& flags,
                 const std::function<void(Session&)>& extend = {});

/// Writes data to standard output.
void print(std::string_view text);

// Each adds one or a few commands.
void add_run_commands(CLI::App& app);
void add_look_commands(CLI::App& app);
void add_reshape_commands(CLI::App& app);
void add_sql_command(CLI::App& app);

}  // namespace rowturn
