#include "core/base/unicode.hpp"
#include "tools/fuzz/fuzzing.hpp"

namespace rowturn {

void fuzz(std::string_view input) {
  if (!is_utf8(input)) return;  // a package is JSON, which cannot hold such text
  static const Json kPackage = Json::parse(R"x({"nodes": [
      {"id": "in", "type": "inline_source", "columns": ["Name", "Age (y)", "a", "b"],
       "rows": [["Harbour", 31, 0.5, true], [null, null, 2, null]]},
      {"id": "out", "type": "unpivot", "from": "in"}]})x");
  Json package = kPackage;
  package["nodes"][1]["statement"] = input;
  run_both_ways(package, "out");
}

}  // namespace rowturn
