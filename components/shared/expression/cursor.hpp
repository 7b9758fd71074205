#pragma once

#include <algorithm>

#include "core/base/errors.hpp"

namespace rowturn {

/// A parser's place in its text.
class Cursor {
 protected:
  Cursor(std::string_view whole, bool (*is_word_character)(char))
      : text_(whole), is_word_character_(is_word_character) {}

  /// Passes over spaces, and gives the next character, or 0 at the end.
  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  /// The next word, which is not taken.
  std::string_view word() {
    peek();
    const std::string_view rest = text_.substr(at_);
    return rest.substr(0, std::ranges::find_if_not(rest, is_word_character_) - rest.begin());
  }

  [[noreturn]] void expected(std::string_view what) const { refuse("expected {}{}", what, point_at(text_, at_)); }

  std::string_view text_;
  size_t at_ = 0;

 private:
  bool (*is_word_character_)(char);
};

}  // namespace rowturn
