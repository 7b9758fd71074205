#include "core/convert/keys.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "core/base/unicode.hpp"
#include "core/convert/convert.hpp"
#include "core/convert/format.hpp"
#include "core/data/foreign_type.hpp"
#include "core/data/gather.hpp"
#include "core/data/key_index.hpp"

namespace rowturn {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;

/// A value as an unsigned number of the same order.
uint32_t rank(int32_t value) { return static_cast<uint32_t>(value) ^ (uint32_t{1} << 31U); }
uint64_t rank(int64_t value) { return static_cast<uint64_t>(value) ^ (uint64_t{1} << 63U); }
UInt128 rank(Int128 value) { return static_cast<UInt128>(value) ^ (UInt128{1} << 127U); }
uint64_t rank(double value) {
  if (std::isnan(value)) return std::numeric_limits<uint64_t>::max();
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);  // adding zero turns -0.0 into 0.0
  return bits >> 63U != 0 ? ~bits : bits | (uint64_t{1} << 63U);
}

uint32_t big_endian(uint32_t value) { return __builtin_bswap32(value); }
uint64_t big_endian(uint64_t value) { return __builtin_bswap64(value); }
UInt128 big_endian(UInt128 value) {
  return UInt128{big_endian(static_cast<uint64_t>(value))} << 64U | big_endian(static_cast<uint64_t>(value >> 64U));
}

Column folded(const Column& column, KeyFolding folding) {
  if (!folding.any()) return column;
  const Texts texts(column);
  TextBuilder keys(texts.size());
  std::string caseless;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!texts.valid[row]) {
      keys.add_null();
      continue;
    }
    const std::string_view text = folding.outer_spaces ? trim(texts[row]) : texts[row];
    caseless.clear();
    if (folding.letter_case) append_caseless(text, caseless);
    keys.add(folding.letter_case ? caseless : text);
  }
  return std::move(keys).finish();
}

/// The same key as text, or as one of the types that `with_value_type` knows.
KeyPart simplified(KeyPart part) {
  if (part.type.is_text()) part.column = folded(part.column, part.folding);
  if (part.type.kind == Kind::decimal && part.type.size <= kInt64Digits) {
    RawVector<int64_t> digits(length(part.column));
    std::ranges::transform(values_of<Int128>(part.column), digits.begin(),
                           [](Int128 value) { return static_cast<int64_t>(value); });
    part.type = {Kind::int64};
    part.column = make_column(part.type, std::move(digits), has_nulls(part.column) ? valid_mask(part.column) : Mask());
  }
  if (part.type.kind != Kind::other && part.type.kind != Kind::boolean) return part;
  if (const auto ticks = part.type.foreign ? part.type.foreign->ticks() : std::nullopt) {
    part.type = {*ticks};
    return part;
  }
  const Type native = part.type.kind == Kind::boolean ? Type{Kind::int32} : part.type.native();
  if (native.kind != Kind::other) {
    part.column = widen(part.column, part.type, native);
  } else {
    part.column = native.is_null() ? to_text(part.column, native) : native.foreign->to_key(part.column);
  }
  part.type = native.kind == Kind::other ? Type{Kind::string} : native;
  return part;
}

size_t fixed_size(const KeyPart& part) {
  return part.type.is_text() ? 1 : 1 + with_value_type(part.type.kind, [](auto zero) { return sizeof(zero); });
}

// A text is its bytes plus two and then a 1, and a null is a lone 0 or 255: valid UTF-8 has no byte above 244.
void append_texts(const KeyPart& part, std::span<int32_t> cursors, char* out) {
  const Texts texts(part.column);
  const uint64_t flip = part.descending ? ~uint64_t{0} : 0;
  const char null = part.nulls_first ? '\x00' : '\xFF';
  texts.with_reader({HashedKeys::kNull.data(), 0}, [=, validity = texts.valid](auto text_at) {
    for (size_t row = 0; row < cursors.size(); ++row) {
      const std::string_view text = text_at(row);
      char* key = out + std::exchange(cursors[row], cursors[row] + static_cast<int32_t>(text.size()) + 1);
      size_t done = 0;
      do {
        store(key + done, (load<uint64_t>(text.data() + done) + 2 * kEachByte) ^ flip);
        store(key + done + 8, (load<uint64_t>(text.data() + done + 8) + 2 * kEachByte) ^ flip);
      } while ((done += 16) < text.size());
      key[text.size()] = validity[row] ? static_cast<char>(1U ^ flip) : null;
    }
  });
}

template <class T>
void append_values(const KeyPart& part, std::span<int32_t> cursors, char* out) {
  using Rank = decltype(rank(T{}));
  const T* values = values_of<T>(part.column).data();
  const Validity validity(part.column);
  const Rank flip = part.descending ? ~Rank{0} : 0;
  const char null = part.nulls_first ? 0 : 2;
  for (size_t row = 0; row < cursors.size(); ++row) {
    const bool valid = validity[row];
    char* key = out + cursors[row];
    key[0] = valid ? char{1} : null;
    store(key + 1, valid ? big_endian(rank(values[row]) ^ flip) : Rank{0});
    cursors[row] += 1 + sizeof(T);
  }
}

}  // namespace

Column encode_keys(std::span<const KeyPart> parts, size_t rows) {
  std::vector<KeyPart> simple;
  size_t fixed = 0;
  for (const KeyPart& part : parts) fixed += fixed_size(simple.emplace_back(simplified(part)));
  RawVector<int32_t> sizes(rows, static_cast<int32_t>(fixed));
  for (const KeyPart& part : simple) {
    if (!part.type.is_text()) continue;
    Texts(part.column).with_reader({}, [rows, size_at = sizes.data()](auto text_at) {
      for (size_t row = 0; row < rows; ++row) size_at[row] += static_cast<int32_t>(text_at(row).size());
    });
  }

  // Columns are written in whole vectors, so the rows first stand apart, and then close up.
  constexpr size_t kTile = 512;
  constexpr int32_t kSlack = 16;
  RawVector<int32_t> offsets(rows + 1);
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) offsets[row] = static_cast<int32_t>(std::exchange(total, total + sizes[row]));
  offsets[rows] = static_cast<int32_t>(total);
  Bytes bytes(total);
  Bytes apart;
  RawVector<int32_t> cursors;
  for (size_t first = 0; first < rows; first += kTile) {
    const auto count = static_cast<int32_t>(std::min(kTile, rows - first));
    const int32_t* starts = offsets.data() + first;
    apart.resize(starts[count] - starts[0] + count * kSlack);
    cursors.resize(count);
    for (int32_t i = 0; i < count; ++i) cursors[i] = starts[i] - starts[0] + i * kSlack;
    for (KeyPart part : simple) {
      part.column = slice(part.column, first, count);
      if (part.type.is_text()) {
        append_texts(part, cursors, apart.data());
      } else {
        with_value_type(part.type.kind, [&]<class T>(T) { append_values<T>(part, cursors, apart.data()); });
      }
    }
    for (int32_t i = 0; i < count; ++i) {
      const int32_t size = starts[i + 1] - starts[i];
      const char* key = apart.data() + cursors[i] - size;
      std::memcpy(bytes.data() + starts[i], key, 32);
      if (size > 32) copy_padded(bytes.data() + starts[i], key, size);
    }
  }
  return make_texts(std::move(offsets), std::move(bytes));
}

Column identify_keys(std::span<const KeyPart> parts, size_t rows) {
  return parts.size() == 1 && parts[0].type.is_text() ? folded(parts[0].column, parts[0].folding)
                                                      : encode_keys(parts, rows);
}

void mark_changes(const KeyPart& part, std::span<uint8_t> changed) {
  const KeyPart key = simplified(part);
  if (!key.type.is_text()) {
    with_value_type(key.type.kind, [&, valid = Validity(key.column), out = changed.data()]<class T>(T) {
      const auto differs = [values = values_of<T>(key.column).data()](size_t row) {
        return rank(values[row]) != rank(values[row - 1]);
      };
      if (valid.all()) {
        for (size_t row = 1, rows = changed.size(); row < rows; ++row) out[row] |= static_cast<uint8_t>(differs(row));
        return;
      }
      for (size_t row = 1; row < changed.size(); ++row) {
        out[row] |= static_cast<uint8_t>(valid[row] != valid[row - 1] || (valid[row] && differs(row)));
      }
    });
    return;
  }
  Texts(key.column).with_reader(HashedKeys::kNull, [out = changed.data(), rows = changed.size()](auto text_at) {
    if (rows == 0) return;
    std::string_view above = text_at(0);
    auto theirs = head_of<2>(above);
    for (size_t row = 1; row < rows; ++row) {
      const std::string_view text = text_at(row);
      const auto mine = head_of<2>(text);
      const bool differs = ((mine[0] ^ theirs[0]) | (mine[1] ^ theirs[1]) | (text.size() ^ above.size())) != 0;
      out[row] |= static_cast<uint8_t>(text.size() > sizeof(mine) ? text != above : differs);
      above = text;
      theirs = mine;
    }
  });
}

}  // namespace rowturn
