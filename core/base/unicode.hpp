#pragma once

#include <string>
#include <string_view>

namespace rowturn {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// `text` without outer spaces, tabs and no-break spaces.
std::string_view trim(std::string_view text);

inline std::string_view without_outer_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

bool is_utf8(std::string_view text);
size_t count_characters(std::string_view text);
/// The columns that `text` takes on a terminal.
size_t display_width(std::string_view text);
std::string_view first_characters(std::string_view text, size_t count);

/// `text` as valid UTF-8, with each bad byte as \xNN.
std::string escape_bad_bytes(std::string_view text);

/// Appends `text` in upper or lower case.
void append_in_case(std::string_view text, bool upper, std::string& out);
std::string fold_case(std::string_view text);
/// Appends a form that is the same for all texts that differ only in case, or in how their accents are composed.
void append_caseless(std::string_view text, std::string& out);
bool equal_ignoring_ascii_case(std::string_view a, std::string_view b);

/// `text` on one line, with nothing that a terminal would act on.
std::string printable(std::string_view text);
/// The same, with its line ends kept.
std::string printable_lines(std::string_view text);

}  // namespace rowturn
