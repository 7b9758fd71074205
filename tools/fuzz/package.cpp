#include "pipelines/load/json_text.hpp"
#include "tools/fuzz/fuzzing.hpp"

namespace rowturn {

/// Loads the input as a package, and runs it if it has a node `out`.
void fuzz(std::string_view input) {
  Json package;
  Problems problems;
  if (problems.attempt({}, [&] { package = parse_json(input, problems); })) run_both_ways(package, "out");
}

}  // namespace rowturn
