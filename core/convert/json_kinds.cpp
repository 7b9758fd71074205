#include "core/convert/json_kinds.hpp"

#include <nlohmann/json.hpp>

#include "core/convert/numbers.hpp"

namespace rowturn {

std::optional<std::string> json_on_one_line(std::string_view text) {
  // The library would skip a byte order mark, and stop at a NUL.
  if (text.starts_with("\uFEFF") || text.contains('\0') || !nlohmann::json::accept(text)) return std::nullopt;
  std::string line(text);
  std::erase_if(line, [](char byte) { return byte == '\n' || byte == '\r'; });
  return line;
}

void JsonKinds::check_digits(std::string_view number) {
  beyond_float_ = beyond_float_ || !float_keeps(number, {.decimal = '.'});
}

void JsonKinds::check_string(std::string_view text) {
  string_like_nested_ = string_like_nested_ || nlohmann::json::accept(text);
}

Type JsonKinds::type() const {
  // Strings have lost their quotes, so beside them only what none of them spells is known to be JSON.
  if (has_nested() && !string_like_nested_)
    return {.json = (kinds_ & bit(Kind::string)) == 0 ? JsonValues::all : JsonValues::nested};
  if (kinds_ == 0) return {.json = JsonValues::nested};  // so that nested values which it meets stay so
  for (const Kind kind : {Kind::string, Kind::boolean, Kind::int64}) {
    if (kinds_ == bit(kind)) return {kind};
  }
  const bool numbers = (kinds_ & ~bit(Kind::int64)) == bit(Kind::float64);
  return numbers && !beyond_float_ ? Type{Kind::float64} : Type();
}

}  // namespace rowturn
