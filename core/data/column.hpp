#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

#include "core/base/assert.hpp"
#include "core/data/raw_vector.hpp"
#include "core/data/type.hpp"

namespace rowturn {

/// Rows in one of Arrow's memory layouts, so that they pass to and from Arrow without a copy.
struct Array {
  enum class Layout : uint8_t {
    nulls,   ///< of the type `null`; it takes no memory
    pruned,  ///< nothing downstream reads it, and reading it is a failed assertion
    values,  ///< of 1, 2, 4, 8 or 16 bytes each
    bits,
    texts,    ///< int32 offsets into `bytes`
    indices,  ///< int32 rows of `dictionary`, which has the `texts` layout
    foreign,  ///< any other
  };

  Layout layout = Layout::nulls;
  uint8_t width = 0;  ///< in the `values` layout
  size_t rows = 0;
  size_t offset = 0;               ///< the position of the first row in `valid` and `values`
  const uint8_t* valid = nullptr;  ///< a bit for each row; null if all are valid
  const void* values = nullptr;
  const char* bytes = nullptr;
  size_t readable = 0;  ///< how much of `bytes` may be read
  size_t held = 0;      ///< the memory that it keeps alive, beside its dictionary's
  std::shared_ptr<const Array> dictionary;
  std::shared_ptr<const ForeignType> foreign;
  std::shared_ptr<const void> owner;  ///< of the memory, if that is not the array itself

  template <class T>
  const T* first() const {
    return static_cast<const T*>(values) + offset;
  }
};

/// Immutable, and possibly a slice. Read it with `values_of`, `Texts`, `bools_of` and `Validity`.
using Column = std::shared_ptr<const Array>;

/// A position in a batch; `kNoRow` stands for null.
using Row = int32_t;
constexpr Row kNoRow = -1;
using Rows = RawVector<Row>;

/// One byte, 0 or 1, for each row. Where it tells which rows are valid, an empty mask means all.
using Mask = RawVector<uint8_t>;
using MaskView = std::span<const uint8_t>;

inline size_t length(const Column& column) { return column->rows; }
inline bool holds_text(const Column& column) {
  return column->layout == Array::Layout::texts || column->layout == Array::Layout::indices;
}
inline bool is_pruned(const Column& column) { return column->layout == Array::Layout::pruned; }
inline bool has_no_values(const Column& column) { return column->layout == Array::Layout::nulls || is_pruned(column); }
bool has_nulls(const Column& column);
/// The bytes in one value, or 0 if the values are not plain runs of 1, 2, 4, 8 or 16 bytes.
inline size_t value_width(const Column& column) { return column->width; }
/// Roughly the memory that a column takes beside its rows.
constexpr size_t kColumnOverhead = 400;
/// Roughly the memory that this column's rows take.
size_t byte_size(const Column& column);

template <class T>
std::span<const T> values_of(const Column& column) {
  ROWTURN_ASSERT(!is_pruned(column));
  return {column->first<T>(), length(column)};
}

/// Reads a column's validity bitmap.
class Validity {
 public:
  explicit Validity(const Column& column) : bits_(column->valid), offset_(column->offset) {}
  bool all() const { return bits_ == nullptr; }
  bool operator[](size_t row) const {
    return all() || ((bits_[(row + offset_) / 8] >> ((row + offset_) % 8)) & 1) != 0;
  }

 private:
  const uint8_t* bits_;
  size_t offset_;
};

/// Reads a text column of either layout. Every text may be read up to `kPadding` bytes past its end.
class Texts {
 public:
  explicit Texts(const Column& column);
  size_t size() const { return size_; }
  /// The text of a null row is unspecified.
  std::string_view operator[](size_t row) const { return entry(indices == nullptr ? row : indices[row]); }
  std::string_view entry(size_t index) const {
    return {data + offsets[index], static_cast<size_t>(offsets[index + 1] - offsets[index])};
  }
  /// Calls `use` with a small function from row to text that is compiled for this column's layout, for a tight loop.
  /// A null row gives `null`.
  template <class Use>
  decltype(auto) with_reader(std::string_view null, Use&& use) const {
    const auto plain = [bytes = data, ends = offsets](size_t row) {
      return std::string_view(bytes + ends[row], ends[row + 1] - ends[row]);
    };
    if (indices == nullptr && valid.all()) return use(plain);
    return use([plain, null, entry_of = indices, validity = valid](size_t row) {
      return validity[row] ? plain(entry_of == nullptr ? row : entry_of[row]) : null;
    });
  }
  /// The bytes of all entries, some of which no row may use.
  std::string_view all_bytes() const { return {data + offsets[0], static_cast<size_t>(offsets[entries] - offsets[0])}; }

  Validity valid;
  const int32_t* indices = nullptr;  ///< null unless the column is a dictionary
  const int32_t* offsets = nullptr;
  const char* data = nullptr;
  size_t entries = 0;

 private:
  size_t size_;
  Bytes padded_copy_;
};

/// One text, for which a `Texts` would cost too much. It is not padded.
std::string_view text_of_row(const Column& column, size_t row);

/// Which rows are valid: a byte for every row, even if all are.
Mask valid_mask(const Column& column, size_t first, size_t count);
inline Mask valid_mask(const Column& column) { return valid_mask(column, 0, length(column)); }
/// The values of a bool column; those of null rows are unspecified.
Mask bools_of(const Column& column);
/// The rows of a bool column that are true, and not null.
Mask true_rows(const Column& column);
/// The positions of the ones in `mask`.
Rows rows_where(MaskView mask);
Rows row_range(size_t first, size_t count);

/// Eight rows to a byte, the first in the lowest bit.
RawVector<uint8_t> pack_bits(MaskView mask);

/// `shape` with the memory of `values` and `bytes`, and the validity of `valid`.
Column make_array(Array shape, RawVector<uint8_t> values, MaskView valid, Bytes bytes = {});

/// A column in the `values` layout, of whatever type.
template <class T>
Column make_values(RawVector<T> values, MaskView valid = {}) {
  Array shape{.layout = Array::Layout::values, .width = sizeof(T), .rows = values.size()};
  return make_array(std::move(shape), std::move(values).into_bytes(), valid);
}

/// Numbers, dates or timestamps. Throws unless `T` has the size that `with_value_type` gives for `type`.
template <class T>
Column make_column(const Type& type, RawVector<T> values, MaskView valid = {}) {
  if (with_value_type(type.kind, [](auto held) { return sizeof(held); }) != sizeof(T))
    throw std::invalid_argument("the values are not of the size that holds " + type.name());
  return make_values(std::move(values), valid);
}

Column make_bools(MaskView values, MaskView valid = {});
Column make_nulls(const Type& type, size_t rows);
Column make_pruned(size_t rows);
/// A column that has no values, with another number of rows.
Column resized(const Column& without_values, size_t rows);
/// `column` with the rows outside `valid` made null.
Column keep_valid(const Column& column, MaskView valid);

/// Builds a text column value by value.
class TextBuilder {
 public:
  TextBuilder() : TextBuilder(0) {}
  explicit TextBuilder(size_t rows);
  void add(std::string_view text) {
    bytes_.append(text);
    end_row(1);
  }
  /// As `add`, and faster, for a text in a padded buffer.
  void add_padded(std::string_view text, bool valid = true) {
    const size_t size = valid ? text.size() : 0;
    bytes_.resize(bytes_.size() + size);
    copy_padded(bytes_.end() - size, text.data(), size);
    end_row(valid ? 1 : 0);
  }
  /// A number that is spelt with a point, with a comma in its place.
  void add_with_comma(std::string_view number) {
    add(number);
    std::replace(bytes_.end() - number.size(), bytes_.end(), '.', ',');
  }
  void add_null() { end_row(0); }
  void add_nulls_up_to(size_t rows) {
    while (valid_.size() < rows) add_null();
  }
  size_t bytes() const { return bytes_.size(); }
  Column finish() &&;

 private:
  void end_row(uint8_t valid) {
    offsets_.push_back(static_cast<int32_t>(bytes_.size()));
    valid_.push_back(valid);
  }

  RawVector<int32_t> offsets_;
  Bytes bytes_;
  Mask valid_;
};

Column make_texts(RawVector<int32_t> offsets, Bytes bytes, MaskView valid = {});
/// A column of one text.
Column make_text(std::string_view text);

}  // namespace rowturn
