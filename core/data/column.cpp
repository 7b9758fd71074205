#include "core/data/column.hpp"

#include <bit>
#include <limits>
#include <numeric>

#include "core/base/errors.hpp"
#include "core/data/foreign_type.hpp"

namespace rowturn {
namespace {

constexpr uint64_t kLowBits = 0x0101010101010101;

/// An array and its memory, in one allocation.
struct OwningArray : Array {
  RawVector<uint8_t> own_valid;
  RawVector<uint8_t> own_values;
  Bytes own_bytes;
};

Mask unpack_bits(const uint8_t* bits, size_t offset, size_t count) {
  Mask mask(count);
  size_t row = 0;
  for (; row < count && (offset + row) % 8 != 0; ++row) mask[row] = (bits[offset / 8] >> ((offset + row) % 8)) & 1;
  for (; row < count; row += 8) {
    const uint64_t spread = (bits[(offset + row) / 8] * kLowBits) & 0x8040201008040201;
    store(&mask[row], ((spread + 0x7F * kLowBits) >> 7U) & kLowBits);
  }
  return mask;
}

/// The mean entry will do unless a few long ones could stand for many rows.
size_t byte_size_of_indices(const Column& column) {
  constexpr size_t kShortEntry = 128;
  const size_t rows = length(column);
  const size_t entries = length(column->dictionary);
  if (entries == 0) return rows * sizeof(int32_t);
  const int32_t* offsets = column->dictionary->first<int32_t>();
  const size_t mean = (offsets[entries] - offsets[0]) / entries;
  if (entries <= 2 * rows) {
    int32_t longest = 0;
    for (size_t entry = 0; entry < entries; ++entry) longest = std::max(longest, offsets[entry + 1] - offsets[entry]);
    if (std::cmp_less_equal(longest, std::max(kShortEntry, 2 * mean))) return rows * (sizeof(int32_t) + mean);
  }
  size_t bytes = rows * sizeof(int32_t);
  const Validity valid(column);
  const int32_t* indices = column->first<int32_t>();
  for (size_t row = 0; row < rows; ++row) bytes += valid[row] ? offsets[indices[row] + 1] - offsets[indices[row]] : 0;
  return bytes;
}

}  // namespace

// One multiplication gathers the low bits of eight bytes.
RawVector<uint8_t> pack_bits(MaskView mask) {
  RawVector<uint8_t> bits((mask.size() + 7) / 8);
  const size_t whole = mask.size() / 8;
  for (size_t i = 0; i < whole; ++i) bits[i] = (load<uint64_t>(&mask[i * 8]) * 0x0102040810204080) >> 56U;
  if (whole < bits.size()) bits[whole] = 0;
  for (size_t row = whole * 8; row < mask.size(); ++row) bits[whole] |= mask[row] << (row % 8);
  return bits;
}

bool has_nulls(const Column& column) {
  if (column->valid == nullptr) return has_no_values(column) && length(column) > 0;
  const size_t end = column->offset + length(column);
  for (size_t bit = column->offset; bit < end; bit += 8 - bit % 8) {
    const unsigned own = (1U << std::min(8 - bit % 8, end - bit)) - 1;
    if ((column->valid[bit / 8] >> (bit % 8) & own) != own) return true;
  }
  return false;
}

size_t byte_size(const Column& column) {
  const size_t rows = length(column);
  if (rows == 0 || has_no_values(column)) return 0;
  if (const size_t width = value_width(column)) return rows * width;
  if (column->dictionary) return byte_size_of_indices(column);
  if (holds_text(column)) return rows * 4 + column->first<int32_t>()[rows] - column->first<int32_t>()[0];
  if (column->layout == Array::Layout::bits) return rows;
  return column->foreign ? column->foreign->byte_size(column) : rows * 32;
}

Texts::Texts(const Column& column) : valid(column), size_(length(column)) {
  ROWTURN_ASSERT(!is_pruned(column));
  const Column& base = column->dictionary ? column->dictionary : column;
  if (column->dictionary) indices = column->first<int32_t>();
  static constexpr int32_t kNoEntries = 0;
  entries = length(base);
  offsets = entries == 0 ? &kNoEntries : base->first<int32_t>();
  data = base->bytes;
  if (offsets[entries] + kPadding > base->readable) {
    padded_copy_.append(all_bytes());
    data = padded_copy_.data() - offsets[0];
  }
}

std::string_view text_of_row(const Column& column, size_t row) {
  if (column->dictionary) return text_of_row(column->dictionary, column->first<int32_t>()[row]);
  const int32_t* ends = column->first<int32_t>() + row;
  return {column->bytes + ends[0], static_cast<size_t>(ends[1] - ends[0])};
}

Mask valid_mask(const Column& column, size_t first, size_t count) {
  if (Validity(column).all()) return {count, has_no_values(column) ? uint8_t{0} : uint8_t{1}};
  return unpack_bits(column->valid, column->offset + first, count);
}

Mask bools_of(const Column& column) {
  ROWTURN_ASSERT(!is_pruned(column));
  return unpack_bits(static_cast<const uint8_t*>(column->values), column->offset, length(column));
}

Mask true_rows(const Column& column) {
  Mask truths = bools_of(column);
  if (has_nulls(column)) std::ranges::transform(truths, valid_mask(column), truths.begin(), std::bit_and());
  return truths;
}

Rows rows_where(MaskView mask) {
  Rows rows(mask.size());
  Row* next = rows.data();
  for (size_t row = 0; row < mask.size(); ++row) {
    *next = static_cast<Row>(row);
    next += mask[row];
  }
  rows.resize(next - rows.data());
  return rows;
}

Rows row_range(size_t first, size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
  return rows;
}

Column make_array(Array shape, RawVector<uint8_t> values, MaskView valid, Bytes bytes) {
  const bool nulls = !valid.empty() && std::memchr(valid.data(), 0, valid.size()) != nullptr;
  values.reserve(0);  // even an empty column has its padding
  if (shape.layout == Array::Layout::texts) bytes.reserve(0);
  const auto made = std::make_shared<OwningArray>(std::move(shape), nulls ? pack_bits(valid) : RawVector<uint8_t>(),
                                                  std::move(values), std::move(bytes));
  made->valid = made->own_valid.data();
  made->values = made->own_values.data();
  made->bytes = made->own_bytes.data();
  made->readable = made->own_bytes.size() + kPadding;
  made->held = made->own_valid.size() + made->own_values.size() + made->own_bytes.size();
  return made;
}

Column make_bools(MaskView values, MaskView valid) {
  return make_array({.layout = Array::Layout::bits, .rows = values.size()}, pack_bits(values), valid);
}

Column make_nulls(const Type& type, size_t rows) {
  if (type.kind == Kind::other)
    return type.is_null() ? std::make_shared<Array>(Array{.rows = rows}) : type.foreign->nulls(rows);
  const Mask none(rows, 0);
  if (type.is_text()) return make_texts({rows + 1, 0}, {}, none);
  if (type.kind == Kind::boolean) return make_bools(none, none);
  return with_value_type(type.kind, [&]<class T>(T zero) { return make_values(RawVector<T>(rows, zero), none); });
}

Column make_pruned(size_t rows) {
  return std::make_shared<Array>(Array{.layout = Array::Layout::pruned, .rows = rows});
}

Column resized(const Column& without_values, size_t rows) {
  return std::make_shared<Array>(Array{.layout = without_values->layout, .rows = rows});
}

Column keep_valid(const Column& column, MaskView valid) {
  if (valid.empty() || has_no_values(column)) return column;
  if (column->layout == Array::Layout::foreign) {
    Rows kept = row_range(0, length(column));
    std::ranges::transform(kept, valid, kept.begin(), [](Row row, uint8_t stays) { return stays != 0 ? row : kNoRow; });
    return column->foreign->take(column, kept);
  }
  const Mask before = valid_mask(column);
  Mask after(column->offset, 0);  // the bitmap shares the offset of the values
  after.resize(column->offset + before.size());
  std::ranges::transform(before, valid, after.begin() + column->offset, std::bit_and());
  const auto masked = std::make_shared<OwningArray>(*column, pack_bits(after));
  masked->valid = masked->own_valid.data();
  masked->owner = column;
  return masked;
}

TextBuilder::TextBuilder(size_t rows) {
  offsets_.reserve(rows + 1);
  offsets_.push_back(0);
  valid_.reserve(rows);
  bytes_.reserve(rows * 8);
}

Column TextBuilder::finish() && { return make_texts(std::move(offsets_), std::move(bytes_), valid_); }

Column make_texts(RawVector<int32_t> offsets, Bytes bytes, MaskView valid) {
  if (bytes.size() > std::numeric_limits<int32_t>::max()) {
    fail("one batch holds over 2 GB of text in a column; lower --batch-rows");
  }
  Array shape{.layout = Array::Layout::texts, .rows = offsets.size() - 1};
  return make_array(std::move(shape), std::move(offsets).into_bytes(), valid, std::move(bytes));
}

Column make_text(std::string_view text) {
  TextBuilder builder(1);
  builder.add(text);
  return std::move(builder).finish();
}

}  // namespace rowturn
