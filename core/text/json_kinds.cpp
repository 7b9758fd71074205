#include "core/text/json_kinds.hpp"

#include <nlohmann/json.hpp>

#include "core/text/numbers.hpp"

namespace rowturn {

void JsonKinds::check_digits(std::string_view number) {
  beyond_float_ = beyond_float_ || !float_keeps(number, {.decimal = '.'});
}

void JsonKinds::check_string(std::string_view text) {
  string_like_nested_ = string_like_nested_ || nlohmann::json::accept(text);
}

Type JsonKinds::type() const {
  // Strings have lost their quotes, so beside them only what none of them spells is known to be JSON.
  if ((kinds_ & bit(Kind::undeclared)) != 0 && !string_like_nested_)
    return {.json = (kinds_ & bit(Kind::string)) == 0 ? JsonValues::all : JsonValues::nested};
  for (const Kind kind : {Kind::string, Kind::boolean, Kind::int64}) {
    if (kinds_ == bit(kind)) return {kind};
  }
  const bool numbers = (kinds_ & ~bit(Kind::int64)) == bit(Kind::float64);
  return numbers && !beyond_float_ ? Type{Kind::float64} : Type();
}

}  // namespace rowturn
