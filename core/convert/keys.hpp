#pragma once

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

}  // namespace rowturn
