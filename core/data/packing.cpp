#include "core/data/packing.hpp"

#include "core/data/foreign_type.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

/// Stands before the three parts of a column, and gives their sizes. Each part is aligned for any value.
struct alignas(Int128) PackedColumn {
  Array::Layout layout;
  uint8_t width;
  size_t valid;
  size_t values;
  size_t bytes;
};

size_t aligned(size_t size) { return (size + alignof(Int128) - 1) / alignof(Int128) * alignof(Int128); }

/// Ends the part that `write` appends, and returns its size.
template <class Write>
size_t add_part(Bytes& packed, Write write) {
  const size_t start = packed.size();
  write();
  const size_t size = packed.size() - start;
  packed.resize(aligned(packed.size()), 0);
  return size;
}

void add_bits(MaskView mask, Bytes& packed) {
  const RawVector<uint8_t> bits = pack_bits(mask);
  packed.append({reinterpret_cast<const char*>(bits.data()), bits.size()});
}

void add_values(const Column& column, Bytes& packed) {
  const size_t rows = length(column);
  if (column->layout == Array::Layout::values) {
    packed.append({static_cast<const char*>(column->values) + column->offset * column->width, rows * column->width});
  } else if (column->layout == Array::Layout::texts) {
    const int32_t* offsets = column->first<int32_t>();
    packed.resize(packed.size() + (rows + 1) * sizeof(int32_t));
    std::transform(offsets, offsets + rows + 1, reinterpret_cast<int32_t*>(packed.end()) - (rows + 1),
                   [start = offsets[0]](int32_t offset) { return offset - start; });
  } else if (column->layout == Array::Layout::bits) {
    add_bits(bools_of(column), packed);
  } else if (column->layout == Array::Layout::foreign) {
    column->foreign->pack(column, packed);
  }
}

}  // namespace

Bytes pack_columns(std::span<const Column> columns, ForeignTypes& foreign) {
  size_t expected = 0;
  for (const Column& column : columns) expected += byte_size(column) + length(column) / 8 + 2 * sizeof(PackedColumn);
  Bytes packed;
  packed.reserve(expected);
  for (const Column& given : columns) {
    const Column column = flatten(given);
    const size_t start = packed.size();
    packed.resize(start + sizeof(PackedColumn));
    PackedColumn sizes{column->layout, column->width};
    if (column->valid != nullptr) sizes.valid = add_part(packed, [&] { add_bits(valid_mask(column), packed); });
    sizes.values = add_part(packed, [&] { add_values(column, packed); });
    if (holds_text(column)) sizes.bytes = add_part(packed, [&] { packed.append(Texts(column).all_bytes()); });
    if (column->layout == Array::Layout::foreign) foreign.push_back(column->foreign);
    store(&packed[start], sizes);
  }
  return packed;
}

std::vector<Column> unpack_columns(Bytes packed, size_t rows, const ForeignTypes& foreign) {
  const auto owner = std::make_shared<const Bytes>(std::move(packed));
  std::vector<Column> columns;
  auto next_foreign = foreign.begin();
  for (const char* at = owner->begin(); at != owner->end();) {
    const auto next_part = [&](size_t size) { return std::exchange(at, at + aligned(size)); };
    const auto sizes = load<PackedColumn>(next_part(sizeof(PackedColumn)));
    const auto* valid = reinterpret_cast<const uint8_t*>(next_part(sizes.valid));
    const char* values = next_part(sizes.values);
    columns.push_back(sizes.layout == Array::Layout::foreign
                          ? (*next_foreign++)->unpack({values, sizes.values})
                          : std::make_shared<Array>(Array{.layout = sizes.layout,
                                                          .width = sizes.width,
                                                          .rows = rows,
                                                          .valid = sizes.valid == 0 ? nullptr : valid,
                                                          .values = values,
                                                          .bytes = next_part(sizes.bytes),
                                                          .readable = sizes.bytes + kPadding,
                                                          .held = sizes.valid + sizes.values + sizes.bytes,
                                                          .owner = owner}));
  }
  return columns;
}

}  // namespace rowturn
