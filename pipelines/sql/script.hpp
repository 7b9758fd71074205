#pragma once

#include <rowturn/package.hpp>

namespace rowturn {

std::vector<std::string> sql_dialects();

/// The flow as an SQL script: an INSERT for each `odbc_sink`, and a SELECT for each other end. It connects to databases
/// only to learn columns. Throws PackageError, naming the nodes, for what the dialect cannot say.
std::string to_sql(const Package& package, std::string_view dialect, const RunOptions& options = {});

}  // namespace rowturn
