#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/diagnostic.hpp"

namespace rowturn {

/// Why one row could not go on.
enum class Code : uint8_t {
  conversion,
  overflow,
  expression,
  no_match,
  truncation,
  malformed_row,
  encoding,
  duplicate_key,
  unmatched_key,
  rejected,
};
std::span<const std::string_view> choices(Code);

/// The name of an enumerator, for any enumeration that has `choices`.
template <class Enum>
std::string_view name_of(Enum value) {
  return choices(value)[static_cast<size_t>(value)];
}

/// One thing wrong with a package. `node` and `option` are empty where they do not apply.
struct Problem {
  std::string node;
  std::string option;
  std::string message;
  std::vector<Mention> mentions;  ///< in `message`
};

/// The package cannot run as written. The runner exits with 2.
class PackageError : public std::runtime_error {
 public:
  explicit PackageError(std::vector<Problem> found);
  static PackageError of(Diagnostic refusal);
  /// All the problems in one message.
  Diagnostic diagnostic() const;

  std::vector<Problem> problems;
};

/// The run failed, and committed nothing unless the message says so. The runner exits with 1.
class RunError : public std::runtime_error {
 public:
  enum class Cause : uint8_t { failure, cancelled, closed_pipe };
  explicit RunError(Diagnostic message, Cause why = Cause::failure)
      : runtime_error(message.text), cause(why), diagnostic(std::move(message)) {}
  RunError(Code why, const Diagnostic& message);
  RunError reworded(Diagnostic message) const;

  Cause cause = Cause::failure;
  std::string node;
  std::optional<Code> code;
  int64_t line = 0;
  // What a run throws has these after the node's name in `what`.
  Diagnostic diagnostic;
  std::string hint;  ///< how to go on past a faulty row, or empty
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw PackageError::of(diagnose(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw RunError(diagnose(format, std::forward<Args>(args)...));
}

/// Collects problems, so that a user sees them all at once.
class Problems {
 public:
  void add(std::string_view option, Diagnostic message);

  /// Runs `step` and files what it refuses under `option`. Returns whether it passed.
  template <class Step>
  bool attempt(std::string_view option, Step&& step) {
    try {
      step();
      return true;
    } catch (const PackageError& error) {
      absorb(error, {}, option);
      return false;
    }
  }

  void absorb(const PackageError& error, std::string_view node, std::string_view option = {});
  bool empty() const { return found_.empty(); }
  /// Throws a PackageError if there are any.
  void raise() const;

 private:
  std::vector<Problem> found_;
};

/// Runs `step` and returns its result, filing a refusal under `option`.
template <class Step>
auto for_option(std::string_view option, Step&& step) {
  std::optional<decltype(step())> result;
  Problems problems;
  problems.attempt(option, [&] { result.emplace(step()); });
  problems.raise();
  return std::move(result).value();
}

/// A value as messages show it: in quotes, escaped, and cut if long. One that holds double quotes gets single ones.
std::string quote(std::string_view text);

/// ` at character N`, and below it the line of `text` that holds byte `at`, with a caret under that.
std::string point_at(std::string_view text, size_t at);

/// `; did you mean "x"?` for the nearest of `valid`, or else the first few of them.
std::string suggest(std::string_view wrong, std::span<const std::string_view> valid);

}  // namespace rowturn
