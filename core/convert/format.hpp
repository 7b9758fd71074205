#pragma once

#include <bit>
#include <string>
#include <string_view>

#include "core/data/batch.hpp"

namespace rowturn {

struct TextStyle {
  char point = '.';
  std::string moment_format;  ///< for dates and timestamps; ISO 8601 if empty
};

/// One column of a table of texts that is laid out row by row.
struct Pieces {
  std::string_view* first;
  size_t stride;
  size_t size;
  std::string_view& operator[](size_t row) const { return first[row * stride]; }
};

/// `yes` or `no` without a branch, which a sparse column would mispredict.
inline std::string_view either(bool choice, std::string_view yes, std::string_view no) {
  const uintptr_t mask = 0 - static_cast<uintptr_t>(choice);
  const uintptr_t data = (std::bit_cast<uintptr_t>(yes.data()) & mask) | (std::bit_cast<uintptr_t>(no.data()) & ~mask);
  return {std::bit_cast<const char*>(data), (yes.size() & mask) | (no.size() & ~mask)};
}

/// The most bytes that one value of a type other than text and `other` takes as text.
size_t longest_text(const Type& type, const TextStyle& style);

/// Writes the values from row `first` on into `scratch`, points `pieces` at them, and returns an end that
/// lies at least their total size past `scratch`.
/// A null gives `null`. `scratch` is padded, and holds `longest_text` bytes for each piece.
char* format_values(const Column& column, const Type& type, const TextStyle& style, size_t first, std::string_view null,
                    Pieces pieces, char* scratch);

/// Any column as text, with its nulls.
Column to_text(const Column& column, const Type& type, const TextStyle& style = {});

/// One value as text, or nothing for null.
std::optional<std::string> text_at(const Column& column, const Type& type, size_t row);
/// One value as messages show it.
std::string show(const Column& column, const Type& type, size_t row);
/// Up to `most` of a row's values, as in `Shop = "Harbour", Qty = 2`.
std::string show_row(const Batch& batch, const Schema& schema, size_t row, size_t most);

}  // namespace rowturn
