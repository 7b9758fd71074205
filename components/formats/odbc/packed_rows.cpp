#include "components/formats/odbc/packed_rows.hpp"

#include <charconv>

namespace rowturn {
namespace {

/// Takes a value in quotes, where a quote or a backslash is doubled, off the front of `rest`.
std::string_view take_quoted(std::string_view& rest, Bytes& buffer) {
  buffer.resize(rest.size());
  size_t size = 0;
  size_t at = 1;
  for (; at + 1 < rest.size() && (rest[at] != '"' || rest[at + 1] == '"'); ++at) {
    at += rest[at] == '"' || rest[at] == '\\' ? 1 : 0;
    buffer[size++] = rest[at];
  }
  rest.remove_prefix(std::min(at + 1, rest.size()));
  return {buffer.data(), size};
}

std::string_view take_bare(std::string_view& rest) {
  const std::string_view value(rest.begin(),
                               std::ranges::find_if(rest, [](char mark) { return mark == ',' || mark == ')'; }));
  rest.remove_prefix(value.size());
  return value;
}

/// Decodes `\x00ff`, which `buffer` holds, in place.
std::string_view from_hex(std::string_view text, Bytes& buffer) {
  size_t size = 0;
  for (size_t at = 2; at + 1 < text.size(); at += 2) {
    uint8_t byte = 0;
    std::from_chars(&text[at], &text[at] + 2, byte, 16);
    buffer[size++] = static_cast<char>(byte);
  }
  return {buffer.data(), size};
}

}  // namespace

SqlColumn packed_column(size_t columns) {
  // Only a guess at the length: a row that is longer is asked for again.
  return {"row", {Kind::string, static_cast<int>(std::min<size_t>(64 + 8 * columns, 2000))}};
}

std::vector<Column> unpack_rows(const Column& packed, const SqlColumns& columns) {
  const Texts rows(packed);
  std::vector<TextBuilder> builders;
  for (size_t i = 0; i < columns.size(); ++i) builders.emplace_back(rows.size());
  Bytes buffer;
  for (size_t row = 0; row < rows.size(); ++row) {
    std::string_view rest = rows[row];
    for (size_t i = 0; i < columns.size() && !rest.empty(); ++i) {
      rest.remove_prefix(1);  // the bracket or the comma
      const Kind kind = columns[i].type.kind;
      if (rest.starts_with('"')) {
        const std::string_view value = take_quoted(rest, buffer);
        builders[i].add_padded(kind == Kind::other ? from_hex(value, buffer) : value);
      } else if (const std::string_view value = take_bare(rest); kind == Kind::boolean && !value.empty()) {
        builders[i].add(value == "t" ? "true" : "false");
      } else {
        builders[i].add_padded(value, !value.empty());
      }
    }
    if (rest != ")") fail("the driver gave a broken row: {}", quote(rows[row]));
  }
  std::vector<Column> unpacked;
  for (TextBuilder& builder : builders) unpacked.push_back(std::move(builder).finish());
  return unpacked;
}

}  // namespace rowturn
