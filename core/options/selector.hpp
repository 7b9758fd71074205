#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/data/schema.hpp"
#include "core/options/options.hpp"

namespace re2 {
class RE2;
}

namespace rowturn {

/// A regular expression in RE2's syntax, compiled when it is read.
struct Pattern {
  std::shared_ptr<const re2::RE2> regex;
};
void read_option(const Json& json, Pattern& pattern, OptionContext& reading);
Json option_schema(Of<Pattern>);

/// An input column, and the name that it takes in the output.
struct Picked {
  size_t column;
  std::string name;
};

/// Picks columns by name or by pattern.
struct Selector {
  std::optional<std::vector<std::string>> names;
  std::vector<std::string> contains;
  std::vector<std::string> prefix;
  std::vector<std::string> suffix;
  std::vector<Pattern> regex;
  std::shared_ptr<Selector> except;

  void declare(Options& options);
  /// Refuses every missing name, and a selector that matches nothing. Patterns pass over the `spared` columns.
  std::vector<Picked> pick(const Schema& schema, std::span<const size_t> spared = {}) const;

 private:
  bool has_patterns() const;
  bool matches(const std::string& name) const;
  std::vector<Picked> matching(const Schema& schema, std::span<const size_t> spared) const;
};
void read_option(const Json& json, std::shared_ptr<Selector>& selector, OptionContext& reading);
Json option_schema(Of<std::shared_ptr<Selector>>);

/// The columns of `schema` that are not in `taken`.
std::vector<Picked> all_but(const Schema& schema, std::span<const size_t> taken);

}  // namespace rowturn
