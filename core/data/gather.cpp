#include "core/data/gather.hpp"

#include <map>

#include "core/data/foreign_type.hpp"

namespace rowturn {
namespace {

constexpr size_t kLookAhead = 16;

/// Which of the taken rows are valid, or nothing if all are.
Mask taken_validity(const Column& column, std::span<const Row> rows) {
  Row any_missing = 0;
  for (const Row row : rows) any_missing |= row;
  const Validity source(column);
  if (source.all() && any_missing >= 0) return {};
  Mask valid(rows.size());
  uint8_t* out = valid.data();
  if (source.all()) {
    for (const Row row : rows) *out++ = row >= 0;
  } else {
    for (const Row row : rows) *out++ = static_cast<uint8_t>(row >= 0) & static_cast<uint8_t>(source[std::max(row, 0)]);
  }
  return valid;
}

template <class T>
RawVector<T> take_values(const void* values, std::span<const Row> rows) {
  RawVector<T> taken(rows.size());
  T* out = taken.data();
  for (const Row row : rows) *out++ = load<T>(static_cast<const char*>(values) + std::max(row, 0) * sizeof(T));
  return taken;
}

const uint8_t* first_value(const Column& column, size_t width) {
  return static_cast<const uint8_t*>(column->values) + column->offset * width;
}

uint8_t bit_at(const Column& column, size_t row) {
  return (static_cast<const uint8_t*>(column->values)[(column->offset + row) / 8] >> ((column->offset + row) % 8)) & 1U;
}

Column take_texts(const Column& column, std::span<const Row> rows) {
  Rows indices;
  if (column->dictionary) {
    indices = take_values<int32_t>(first_value(column, 4), rows);
  } else {
    indices.resize(rows.size());
    std::ranges::transform(rows, indices.begin(), [](Row row) { return std::max(row, 0); });
  }
  return make_array({.layout = Array::Layout::indices,
                     .rows = rows.size(),
                     .dictionary = column->dictionary ? column->dictionary : column},
                    std::move(indices).into_bytes(), taken_validity(column, rows));
}

Column take_bits(const Column& column, std::span<const Row> rows) {
  Mask truths(rows.size());
  std::ranges::transform(rows, truths.begin(), [&](Row row) { return bit_at(column, std::max(row, 0)); });
  return make_bools(truths, taken_validity(column, rows));
}

/// Nulls in the layout of `column`.
Column nulls_like(const Column& column, size_t rows) {
  if (column->layout == Array::Layout::foreign) return column->foreign->nulls(rows);
  if (column->layout != Array::Layout::values)
    return make_nulls({holds_text(column) ? Kind::string : Kind::boolean}, rows);
  return with_width(value_width(column),
                    [&]<class T>(T zero) { return make_values(RawVector<T>(rows, zero), Mask(rows, 0)); });
}

Mask joined_validity(std::span<const Column> parts) {
  Mask valid;
  if (std::ranges::all_of(parts, [](const Column& part) { return Validity(part).all(); })) return valid;
  for (const Column& part : parts) valid.append(valid_mask(part));
  return valid;
}

void copy_each(const char* from, std::span<const int32_t> starts, const int32_t* offsets, char* to) {
  for (size_t row = 0; row < starts.size(); ++row)
    copy_padded(to + offsets[row], from + starts[row], offsets[row + 1] - offsets[row]);
}

Column concatenate_indices(std::span<const Column> parts, size_t rows) {
  Rows indices;
  indices.reserve(rows);
  for (const Column& part : parts) indices.append(values_of<Row>(part));
  return make_array({.layout = Array::Layout::indices, .rows = rows, .dictionary = parts[0]->dictionary},
                    std::move(indices).into_bytes(), joined_validity(parts));
}

Column concatenate_texts(std::span<const Column> parts, size_t rows) {
  RawVector<int32_t> offsets(rows + 1);
  Bytes bytes;
  size_t expected = 0;
  for (const Column& part : parts) expected += byte_size(part) - std::min(byte_size(part), 4 * length(part));
  bytes.reserve(expected);
  int32_t* next = offsets.data();
  *next++ = 0;
  for (const Column& part : parts) {
    const Column flat = flatten(part);
    const Texts texts(flat);
    const int32_t shift = static_cast<int32_t>(bytes.size()) - texts.offsets[0];
    next = std::transform(texts.offsets + 1, texts.offsets + texts.size() + 1, next,
                          [shift](int32_t offset) { return offset + shift; });
    bytes.append(texts.all_bytes());
  }
  return make_texts(std::move(offsets), std::move(bytes), joined_validity(parts));
}

}  // namespace

Column slice(const Column& column, size_t first, size_t count) {
  if (count == length(column)) return column;
  const auto part = std::make_shared<Array>(*column);
  part->offset += first;
  part->rows = count;
  part->owner = column;
  return part;
}

Column take(const Column& column, std::span<const Row> rows) {
  if (has_no_values(column)) return resized(column, rows.size());
  if (length(column) == 0) return nulls_like(column, rows.size());
  if (holds_text(column)) return take_texts(column, rows);
  if (column->layout == Array::Layout::bits) return take_bits(column, rows);
  if (column->layout == Array::Layout::foreign) return column->foreign->take(column, rows);
  return with_width(value_width(column), [&]<class T>(T) {
    return make_values(take_values<T>(first_value(column, sizeof(T)), rows), taken_validity(column, rows));
  });
}

Column repeat(const Column& column, size_t count) { return take(column, Rows(count, 0)); }

Column flatten(const Column& column) {
  if (!column->dictionary) return column;
  const Texts texts(column);
  const size_t rows = texts.size();
  RawVector<int32_t> offsets(rows + 1);
  RawVector<int32_t> starts(rows);
  const Mask valid = valid_mask(column);
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) {
    const int32_t* entry = texts.offsets + texts.indices[row];
    starts[row] = entry[0];
    offsets[row] =
        static_cast<int32_t>(std::exchange(total, total + static_cast<size_t>((entry[1] - entry[0]) * valid[row])));
  }
  offsets[rows] = static_cast<int32_t>(total);
  Bytes bytes(total);
  if (total <= INT32_MAX) copy_each(texts.data, starts, offsets.data(), bytes.data());
  return make_texts(std::move(offsets), std::move(bytes), valid);
}

Column compact(const Column& column) {
  const size_t held = column->held + (column->dictionary ? column->dictionary->held : 0);
  if (held <= byte_size(column) + byte_size(column) / 4 + kPadding) return column;
  return flatten(take(column, row_range(0, length(column))));
}

Column concatenate(std::span<const Column> parts) {
  if (parts.size() == 1) return parts[0];
  size_t rows = 0;
  for (const Column& part : parts) rows += length(part);
  if (const auto empty = std::ranges::find_if(parts, has_no_values); empty != parts.end()) return resized(*empty, rows);
  const auto shares_dictionary = [&](const Column& part) {
    return part->dictionary && part->dictionary == parts[0]->dictionary;
  };
  if (std::ranges::all_of(parts, shares_dictionary)) return concatenate_indices(parts, rows);
  if (holds_text(parts[0])) return concatenate_texts(parts, rows);
  if (parts[0]->layout == Array::Layout::foreign) return parts[0]->foreign->concatenate(parts);
  const uint8_t width = parts[0]->width;
  RawVector<uint8_t> values;
  values.reserve(rows * width);
  for (const Column& part : parts) {
    width == 0 ? values.append(bools_of(part)) : values.append({first_value(part, width), length(part) * width});
  }
  if (width == 0) return make_bools(values, joined_validity(parts));
  return make_array({.layout = Array::Layout::values, .width = width, .rows = rows}, std::move(values),
                    joined_validity(parts));
}

uint32_t ChunkedColumn::add(Column chunk) {
  if (has_no_values(chunk)) without_values_ = chunk;
  valid_.emplace_back(chunk);
  if (holds_text(chunk)) texts_.emplace_back(chunk);
  if (const size_t width = value_width(chunk)) values_.push_back(first_value(chunk, width));
  rows_ += length(chunk);
  bytes_ += byte_size(chunk);
  chunks_.push_back(std::move(chunk));
  return chunks_.size() - 1;
}

Column ChunkedColumn::gather(std::span<const RowRef> refs) const {
  if (chunks_.empty()) return make_nulls(type_, refs.size());
  if (without_values_) return resized(without_values_, refs.size());
  if (texts_.size() == chunks_.size()) return gather_texts(refs);
  if (values_.size() != chunks_.size()) return gather_any(refs);
  return with_width(value_width(chunks_[0]), [&]<class T>(T) { return gather_values<T>(refs); });
}

Column ChunkedColumn::gather_texts(std::span<const RowRef> refs) const {
  // Two passes, so that the misses on offsets and on bytes each overlap.
  static constexpr std::array<char, kPadding> kNothing{};
  RawVector<const char*> starts(refs.size());
  RawVector<int32_t> offsets(refs.size() + 1);
  Mask valid(refs.size());
  size_t total = 0;
  for (size_t i = 0; i < refs.size(); ++i) {
    const RowRef ahead = refs[std::min(i + kLookAhead, refs.size() - 1)];
    __builtin_prefetch(texts_[ahead.chunk].offsets + ahead.row);
    const RowRef ref = refs[i];
    valid[i] = ref.row >= 0 && valid_[ref.chunk][ref.row];
    const std::string_view value = valid[i] != 0 ? text(ref) : std::string_view(kNothing.data(), 0);
    starts[i] = value.data();
    offsets[i] = static_cast<int32_t>(total);
    total += value.size();
  }
  offsets[refs.size()] = static_cast<int32_t>(total);
  Bytes bytes(total);
  char* out = bytes.data();
  for (size_t i = 0; i < refs.size(); ++i) {
    __builtin_prefetch(starts[std::min(i + kLookAhead, refs.size() - 1)]);
    out = copy_padded(out, starts[i], offsets[i + 1] - offsets[i]);
  }
  return make_texts(std::move(offsets), std::move(bytes), valid);
}

template <class T>
Column ChunkedColumn::gather_values(std::span<const RowRef> refs) const {
  RawVector<T> values(refs.size());
  Mask valid(refs.size());
  for (size_t i = 0; i < refs.size(); ++i) {
    const RowRef ahead = refs[std::min(i + kLookAhead, refs.size() - 1)];
    __builtin_prefetch(values_[ahead.chunk] + std::max(ahead.row, 0) * sizeof(T));
    const RowRef ref = refs[i];
    valid[i] = ref.row >= 0 && valid_[ref.chunk][ref.row];
    values[i] = ref.row >= 0 ? load<T>(values_[ref.chunk] + ref.row * sizeof(T)) : T{};
  }
  return make_values(std::move(values), valid);
}

Column ChunkedColumn::gather_any(std::span<const RowRef> refs) const {
  if (chunks_[0]->layout == Array::Layout::bits) {
    Mask truths(refs.size(), 0);
    Mask valid(refs.size());
    for (size_t i = 0; i < refs.size(); ++i) {
      const auto [chunk, row] = refs[i];
      valid[i] = row >= 0 && valid_[chunk][row];
      if (row >= 0) truths[i] = bit_at(chunks_[chunk], row);
    }
    return make_bools(truths, valid);
  }
  std::map<uint32_t, Rows> wanted{};
  wanted[0];
  Rows order(refs.size());
  for (size_t i = 0; i < refs.size(); ++i) {
    Rows& rows = wanted[refs[i].chunk];
    order[i] = static_cast<Row>(rows.size());
    rows.push_back(refs[i].row);
  }
  std::vector<Column> parts;
  std::map<uint32_t, Row> starts;
  Row start = 0;
  for (const auto& [chunk, rows] : wanted) {
    parts.push_back(take(chunks_[chunk], rows));
    starts[chunk] = std::exchange(start, start + static_cast<Row>(rows.size()));
  }
  for (size_t i = 0; i < refs.size(); ++i) order[i] += starts[refs[i].chunk];
  return take(concatenate(parts), order);
}

}  // namespace rowturn
