#pragma once

#include <map>

#include "components/shared/expression/kernel.hpp"

namespace rowturn {

/// Checks a function's arguments, and gives its term.
using Function = std::function<Term(const Terms& arguments, const Run& run)>;
/// Adding a function is one entry in one of these tables.
using Functions = std::map<std::string_view, Function>;

Functions text_functions();
Functions number_functions();
Functions date_functions();

/// A function whose kernel says it all.
template <class Kernel>
Function simply(Kernel kernel) {
  return [kernel](const Terms& arguments, const Run&) { return lift(arguments, kernel); };
}

}  // namespace rowturn
