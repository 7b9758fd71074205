#pragma once

#include "pipelines/run/session.hpp"

// For files that a command line names, beside a package or in its place.

namespace rowturn {

/// The source or sink (`role`) that a path's ending asks for; CSV if it asks for none.
Json node_for_file(const std::string& path, std::string_view role);

/// Notes a file that is written beside the sinks. Refuses one that the run already reads or writes.
void claim_file(Session& session, const std::string& file);

}  // namespace rowturn
