#pragma once

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace rowturn {

/// An option that a message points to. A package writes it as `"option": value`.
struct Setting {
  std::string option;
  std::string value;       ///< as JSON; empty if the message proposes none
  bool of_source = false;  ///< it belongs to the source of the rows, and not to the node that speaks
};

/// Where a message names a setting.
struct Mention {
  size_t start;
  size_t size;
  Setting setting;
};

/// A message that knows which of its words are settings, so that a host with other names for them, such as flags, can
/// put those in without reading the text.
class Diagnostic {
 public:
  /// Gives nothing to keep the package's spelling.
  using Speller = std::function<std::optional<std::string>(const Setting&)>;

  Diagnostic() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Diagnostic(std::string words, std::vector<Mention> named = {}) : text(std::move(words)), mentions(std::move(named)) {}
  Diagnostic(const char* words) : text(words) {}
  Diagnostic(std::string_view words) : text(words) {}
  Diagnostic(Setting setting);
  // NOLINTEND(google-explicit-constructor)

  /// An option's name without quotes, as in "longer than max_record".
  static Diagnostic bare(const std::string& option) { return {option, {{0, option.size(), {option}}}}; }
  std::string spelled(const Speller& spell) const;

  std::string text;
  std::vector<Mention> mentions;  ///< in order
};

/// The workings of `diagnose`.
class DiagnosticWriter {
 public:
  /// An argument that notes where it is written.
  struct Part {
    Diagnostic diagnostic;
    DiagnosticWriter* writer;
  };

  Part argument(const Diagnostic& diagnostic) { return {diagnostic, this}; }
  Part argument(const Setting& setting) { return {setting, this}; }
  template <class T>
  const T& argument(const T& plain) {
    return plain;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }

  template <class... Args>
  Diagnostic write(fmt::string_view format, const Args&... args) {
    fmt::vformat_to(fmt::appender(text_), format, fmt::make_format_args(args...));
    return {fmt::to_string(text_), std::move(mentions_)};
  }
  void note(const Diagnostic& next);

 private:
  fmt::memory_buffer text_;
  std::vector<Mention> mentions_;
};

/// As `fmt::format`, for arguments among which are settings or other diagnostics.
template <class... Args>
Diagnostic diagnose(fmt::format_string<Args...> format, Args&&... args) {
  DiagnosticWriter writer;
  return writer.write(format.get(), writer.argument(std::as_const(args))...);
}

}  // namespace rowturn

template <>
struct fmt::formatter<rowturn::Diagnostic> : formatter<string_view> {
  format_context::iterator format(const rowturn::Diagnostic& diagnostic, format_context& context) const {
    return formatter<string_view>::format(diagnostic.text, context);
  }
};

template <>
struct fmt::formatter<rowturn::Setting> : formatter<rowturn::Diagnostic> {};

template <>
struct fmt::formatter<rowturn::DiagnosticWriter::Part> : formatter<rowturn::Diagnostic> {
  format_context::iterator format(const rowturn::DiagnosticWriter::Part& part, format_context& context) const {
    part.writer->note(part.diagnostic);
    return formatter<rowturn::Diagnostic>::format(part.diagnostic, context);
  }
};
