#pragma once

#include "core/convert/keys.hpp"
#include "core/options/options.hpp"

namespace rowturn {

/// The `ignore_in_keys` option.
class KeyOptions {
 public:
  enum class Difference : uint8_t { letter_case, outer_spaces };

  void declare(Options& options);
  KeyFolding folding() const;
  /// Whether the package says how keys are compared, so that near matches need no warning.
  bool settled() const { return ignored_.has_value(); }

 private:
  std::optional<std::vector<Difference>> ignored_;
};

std::span<const std::string_view> choices(KeyOptions::Difference);

}  // namespace rowturn
