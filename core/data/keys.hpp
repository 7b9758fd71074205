#pragma once

#include <array>
#include <span>

#include "core/data/column.hpp"

namespace rowturn {

/// The differences between texts that do not make two keys.
struct KeyFolding {
  bool letter_case = false;
  bool outer_spaces = false;

  bool any() const { return letter_case || outer_spaces; }
};

/// One column of a key.
struct KeyPart {
  Column column;
  Type type;
  bool descending = false;
  bool nulls_first = false;
  KeyFolding folding;
};

/// Each row's key as bytes, in a column of the text layout. Keys are equal, and ordered, as their bytes are.
/// -0.0 equals 0.0; all NaNs are equal, and follow every number.
Column encode_keys(std::span<const KeyPart> parts, size_t rows);

/// As `encode_keys` for keys that are only tested for equality, so that a lone text column stands for itself.
Column identify_keys(std::span<const KeyPart> parts, size_t rows);

/// Sets `changed` for each row whose value differs from the one above it.
void mark_changes(const KeyPart& part, std::span<uint8_t> changed);

/// The first `N` words of a text in a padded buffer, with zeros past its end.
template <size_t N>
[[gnu::always_inline]] inline std::array<uint64_t, N> head_of(std::string_view text) {
  static constexpr auto kWindow = [] {
    std::array<uint8_t, 16 * N> bytes{};
    std::fill_n(bytes.begin(), 8 * N, 0xFF);
    return bytes;
  }();
  const uint8_t* mask = kWindow.data() + 8 * N - std::min(text.size(), 8 * N);
  std::array<uint64_t, N> head;
#pragma GCC unroll 4
  for (size_t i = 0; i < N; ++i) head[i] = load<uint64_t>(text.data() + 8 * i) & load<uint64_t>(mask + 8 * i);
  return head;
}

}  // namespace rowturn
