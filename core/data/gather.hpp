#pragma once

#include <span>
#include <vector>

#include "core/data/column.hpp"

namespace rowturn {

Column slice(const Column& column, size_t first, size_t count);

/// The given rows of a column; `kNoRow` gives null. Text is not copied: the result is a dictionary over its bytes.
Column take(const Column& column, std::span<const Row> rows);
/// The first value of `column`, `count` times.
Column repeat(const Column& column, size_t count);

/// Text in the plain `utf8` layout; any other column as it is.
Column flatten(const Column& column);
/// A column that keeps alive little more memory than its own rows need.
Column compact(const Column& column);

/// Joins one or more columns of one type.
Column concatenate(std::span<const Column> parts);

/// Calls `use` with a zero of the unsigned type that is `width` bytes wide.
template <class Use>
decltype(auto) with_width(size_t width, Use&& use) {
  switch (width) {
    case 1: return use(uint8_t{});
    case 2: return use(uint16_t{});
    case 4: return use(uint32_t{});
    case 8: return use(uint64_t{});
    default: return use(UInt128{});
  }
}

/// A row of one chunk among many.
struct RowRef {
  uint32_t chunk = 0;
  Row row = kNoRow;
};

/// One column in many chunks, from which scattered rows can be gathered without joining them.
class ChunkedColumn {
 public:
  explicit ChunkedColumn(Type type) : type_(std::move(type)) {}
  /// Returns the number of the new chunk.
  uint32_t add(Column chunk);
  Column gather(std::span<const RowRef> refs) const;
  std::string_view text(RowRef ref) const { return texts_[ref.chunk][ref.row]; }
  size_t chunks() const { return chunks_.size(); }
  size_t rows() const { return rows_; }
  size_t bytes() const { return bytes_; }

 private:
  Column gather_texts(std::span<const RowRef> refs) const;
  template <class T>
  Column gather_values(std::span<const RowRef> refs) const;
  Column gather_any(std::span<const RowRef> refs) const;

  Type type_;
  std::vector<Column> chunks_;
  std::vector<Validity> valid_;
  std::vector<Texts> texts_;
  std::vector<const uint8_t*> values_;
  Column without_values_;  ///< such a chunk, if there is one
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

}  // namespace rowturn
