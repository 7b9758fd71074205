#pragma once

#include <deque>

#include "core/options/options.hpp"

namespace CLI {
class App;
}

namespace rowturn {

/// The options of components as flags, for the commands that take a file in place of a package.
class FileFlags {
 public:
  /// Adds FILE, the options of `reshape` if there is one, and those of the file sources. A source's option that the
  /// reshape has too gets `--source-` before its name.
  void add_to(CLI::App& command, const std::string& reshape = {});

  /// The source for FILE.
  Json node(const std::string& id) const;
  /// The reshape's options that were given.
  Json reshape_options() const { return given(false); }

  /// A setting as a flag, if there is one for it.
  std::optional<std::string> spell(std::string_view node, const Setting& setting) const;
  /// Runs `step`. What it throws names flags, and no nodes.
  void with_flag_names(const std::function<void()>& step) const;

  /// `text` as a package must spell it.
  static std::string verbatim(std::string text);

  std::string path;

 private:
  struct Flag {
    std::string option;
    std::string name;
    bool of_source;
    std::string takes;
    std::vector<std::string> words;
  };

  void add_options(CLI::App& command, const std::string& type, bool of_source);
  const Flag* find(std::string_view option, bool of_source) const;
  Json given(bool of_source) const;

  std::deque<Flag> flags_;
};

}  // namespace rowturn
