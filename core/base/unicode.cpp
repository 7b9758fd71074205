#include "core/base/unicode.hpp"

#include <fmt/format.h>
#include <simdutf.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace rowturn {
namespace {

char ascii_lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }
char ascii_upper(char letter) { return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter; }

}  // namespace

std::string_view trim(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00A0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

bool is_utf8(std::string_view text) { return simdutf::validate_utf8(text.data(), text.size()); }

size_t count_characters(std::string_view text) {
  return text.size() < 64 ? std::ranges::count_if(text, starts_character)
                          : simdutf::count_utf8(text.data(), text.size());
}

size_t display_width(std::string_view text) {
  std::u32string points(text.size(), 0);
  points.resize(simdutf::convert_utf8_to_utf32(text.data(), text.size(), points.data()));
  size_t width = 0;
  for (const char32_t point : points) width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(point));
  return width;
}

std::string_view first_characters(std::string_view text, size_t count) {
  if (text.size() <= count) return text;
  size_t end = 0;
  while (end < text.size() && (!starts_character(text[end]) || count-- > 0)) ++end;
  return text.substr(0, end);
}

std::string escape_bad_bytes(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t good = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
    result += text.substr(0, good);
    if (good == text.size()) break;
    result += fmt::format("\\x{:02X}", static_cast<unsigned char>(text[good]));
    text.remove_prefix(good + 1);
  }
  return result;
}

void append_in_case(std::string_view text, bool upper, std::string& out) {
  for (size_t at = 0; at < text.size();) {
    utf8proc_int32_t point = 0;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at);
    const auto size = *bytes < 0x80 ? 0 : utf8proc_iterate(bytes, static_cast<ssize_t>(text.size() - at), &point);
    if (size <= 0) {
      out += upper ? ascii_upper(text[at]) : ascii_lower(text[at]);
      ++at;
      continue;
    }
    std::array<utf8proc_uint8_t, 4> changed{};
    const auto length = utf8proc_encode_char(upper ? utf8proc_toupper(point) : utf8proc_tolower(point), changed.data());
    out.append(changed.begin(), changed.begin() + length);
    at += size;
  }
}

std::string fold_case(std::string_view text) {
  std::string folded;
  append_in_case(text, false, folded);
  return folded;
}

void append_caseless(std::string_view text, std::string& out) {
  if (std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; })) return append_in_case(text, false, out);
  utf8proc_uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));  // NOLINT
  if (size < 0) throw std::runtime_error(utf8proc_errmsg(size));
  out.append(reinterpret_cast<const char*>(folded), size);
  std::free(folded);
}

bool equal_ignoring_ascii_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
  std::string shown;
  const std::string valid = escape_bad_bytes(text);
  for (size_t at = 0; at < valid.size(); ++at) {
    // U+0080 to U+009F are controls too.
    const bool is_wide_control = valid[at] == '\xC2' && static_cast<unsigned char>(valid[at + 1]) < 0xA0;
    at += is_wide_control ? 1 : 0;
    const auto byte = static_cast<unsigned char>(valid[at]);
    const bool control = is_wide_control || byte < ' ' || byte == 0x7F;
    shown += byte == '\n' ? "\\n" : control ? fmt::format("\\x{:02X}", byte) : std::string(1, valid[at]);
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const auto line : std::views::split(text, '\n')) shown.append(printable(std::string_view(line))).push_back('\n');
  if (!shown.empty()) shown.pop_back();
  return shown;
}

}  // namespace rowturn
