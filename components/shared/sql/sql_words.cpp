#include "components/shared/sql/sql_words.hpp"

#include <fmt/ranges.h>
#include <re2/re2.h>

namespace rowturn {

std::string enclose(std::string_view text, char open, char close) {
  // A driver or a client would take it for the end of the statement.
  if (text.find('\0') != std::string_view::npos) refuse("SQL cannot hold the NUL character in {}", quote(text));
  std::string enclosed(1, open);
  for (const char letter : text) enclosed.append(letter == close ? 2 : 1, letter);
  return enclosed + close;
}

std::string TableName::sql(char open, char close) const {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : ".") + enclose(part, open, close);
  return text;
}

void read_option(const Json& json, TableName& table, OptionContext& reading) {
  static const RE2 kPart(R"re((?:"((?:[^"]|"")+)"|([^.]+))\.)re");
  std::string text;
  read_option(json, text, reading);
  text += '.';
  absl::string_view rest = text;
  for (std::string quoted, bare; RE2::Consume(&rest, kPart, &quoted, &bare);) {
    RE2::GlobalReplace(&quoted, R"("")", R"(")");
    table.parts.push_back(quoted + bare);
  }
  if (!rest.empty()) refuse_value(json, "a name such as orders or sales.orders");
}

Json option_schema(Of<TableName>) { return {{"type", "string"}}; }

std::string SqlTypes::name(const Type& type) const {
  const Type ours = type.native();
  switch (ours.kind) {
    case Kind::boolean: return std::string(boolean);
    case Kind::int32: return std::string(int32);
    case Kind::int64: return std::string(int64);
    case Kind::float64: return std::string(float64);
    case Kind::decimal: return fmt::format(fmt::runtime(decimal), ours.size, ours.scale);
    case Kind::date: return "DATE";
    case Kind::timestamp: return std::string(timestamp);
    default: break;
  }
  if (ours.size > 0 && ours.size <= longest_sized_text) return fmt::format(fmt::runtime(sized_text), ours.size);
  return std::string(ours.is_binary() ? binary : text);
}

std::string SqlTypes::create_table(std::string_view table, const Schema& columns, char open, char close) const {
  std::vector<std::string> lines;
  for (const Field& field : columns) {
    const Type type = field.type.native();
    const bool inexact = type.kind == Kind::decimal && type.size > exact_digits;
    lines.push_back(enclose(field.name, open, close) + " " + name(inexact ? Type() : field.type));
  }
  return fmt::format("CREATE TABLE {} (\n  {}\n)", table, fmt::join(lines, ",\n  "));
}

}  // namespace rowturn
