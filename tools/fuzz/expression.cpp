#include "core/base/unicode.hpp"
#include "tools/fuzz/fuzzing.hpp"

namespace rowturn {

/// Evaluates the input on usual, extreme and null values of each type.
void fuzz(std::string_view input) {
  if (!is_utf8(input)) return;  // a package is JSON, which cannot hold such text
  static const Json kPackage = Json::parse(R"x({"parameters": {"p": 3}, "nodes": [
      {"id": "in", "type": "inline_source", "columns": ["n", "zero", "big", "code", "Unit price", "x", "d", "t", "b"],
       "types": {"n": "int32", "code": "string", "Unit price": "decimal(38,2)", "x": "float64", "d": "date",
                 "t": "timestamp"},
       "rows": [[7, 0, 9223372036854775807, "007 é", "2.50", 0.1, "2024-02-29", "2024-03-04 05:06:07.5", true],
                [-2147483648, -1, -9223372036854775808, "", "-999999999999999999999999999999999999.99", "NaN",
                 "0001-01-01", "9999-12-31 23:59:59.999999", false],
                [null, null, null, null, null, null, null, null, null]]},
      {"id": "out", "type": "derive", "from": "in"}]})x");
  Json package = kPackage;
  package["nodes"][1]["columns"]["result"] = input;
  run_both_ways(package, "out");
}

}  // namespace rowturn
