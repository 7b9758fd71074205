#include "components/shared/grouping/key_options.hpp"

namespace rowturn {

std::span<const std::string_view> choices(KeyOptions::Difference) {
  static constexpr auto kNames = std::to_array<std::string_view>({"case", "spaces"});
  return kNames;
}

void KeyOptions::declare(Options& options) {
  options.optional("ignore_in_keys", ignored_,
                   "What does not tell two keys apart: letter case, outer spaces, or both. With [], keys are exact.");
}

KeyFolding KeyOptions::folding() const {
  if (!ignored_) return {};
  return {std::ranges::contains(*ignored_, Difference::letter_case),
          std::ranges::contains(*ignored_, Difference::outer_spaces)};
}

}  // namespace rowturn
