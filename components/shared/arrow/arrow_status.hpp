#pragma once

#include <arrow/result.h>

#include "core/base/errors.hpp"

namespace rowturn {

/// Turns a failed Arrow call into a RunError; `doing` goes before its message.
inline void checked(const arrow::Status& status, std::string_view doing = {}) {
  if (!status.ok()) fail("{}{}{}", doing, doing.empty() ? "" : ": ", status.message());
}

template <class T>
T checked(arrow::Result<T> result, std::string_view doing = {}) {
  checked(result.status(), doing);
  return std::move(result).ValueUnsafe();
}

}  // namespace rowturn
