#pragma once

#include <cstdint>

namespace rowturn {

/// What a node does in a pipeline.
enum class StepAction : uint8_t {
  // A pipeline starts with one of these:
  read,    ///< a source gives its rows
  learn,   ///< a source reads its input, only to find its columns
  drain,   ///< an operator gives what it has gathered
  replay,  ///< the spooled rows of an input come back
  // The others take the rows of an earlier step:
  stream,
  build,
  spool,  ///< the node cannot take them yet, or will need them again
};

}  // namespace rowturn
