#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/type.hpp"

namespace rowturn {

/// An SSIS expression, as it was written.
struct Syntax {
  enum class Form : uint8_t {
    column,
    parameter,
    number,  ///< `text` is its spelling
    string,
    boolean,    ///< `text` is true or false
    null,       ///< `text` is its SSIS type, with `sizes`
    cast,       ///< likewise
    operation,  ///< `text` is the operator; the conditional is "?"
    call,       ///< `text` is the function's name in upper case
  };

  Form form;
  size_t at;  ///< the byte that messages point at
  std::string text;
  std::vector<Syntax> operands;
  std::vector<int> sizes;
  size_t depth = 1;
  Type type;  ///< of its value, once an `Expression` has checked it

  static constexpr size_t kDeepest = 500;
  /// Refuses bad syntax, pointing at the character.
  static Syntax parse(std::string_view text);
};

}  // namespace rowturn
