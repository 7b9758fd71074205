#include "components/parquet/encodings.hpp"

#include <bit>

namespace rowturn {
namespace {

constexpr size_t kMiniblock = 64;
constexpr size_t kMiniblocks = 4;

char* write_varint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

char* write_zigzag(char* out, int64_t value) {
  return write_varint(out, static_cast<uint64_t>(value) << 1U ^ (value < 0 ? ~uint64_t{0} : 0));
}

/// Eight values fill whole bytes. With the width known, every shift is a constant.
template <class Unsigned, size_t kWidth>
void pack_eights(const Unsigned* values, size_t eights, char* out) {
  for (; eights > 0; --eights, values += 8, out += kWidth) {
    std::array<uint64_t, kWidth / 8 + 2> words{};
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      words[i * kWidth / 64] |= uint64_t{values[i]} << (i * kWidth % 64);
      if (i * kWidth % 64 + kWidth > 64)
        words[i * kWidth / 64 + 1] |= uint64_t{values[i]} >> ((64 - i * kWidth % 64) % 64);
    }
#pragma GCC unroll 8
    for (size_t word = 0; word * 8 < kWidth; ++word) store(out + word * 8, words[word]);
  }
}

/// `count` is a multiple of 8.
template <class Unsigned>
char* pack(const Unsigned* values, size_t count, size_t width, char* out) {
  static constexpr auto kPackers = []<size_t... kWidths>(std::index_sequence<kWidths...>) {
    return std::array{pack_eights<Unsigned, kWidths + 1>...};
  }(std::make_index_sequence<8 * sizeof(Unsigned)>());
  if (width > 0) kPackers[width - 1](values, count / 8, out);
  return out + count / 8 * width;
}

/// Runs `write` on room for `most` more bytes.
template <class Write>
void append_with(Bytes& out, size_t most, Write write) {
  out.reserve(out.size() + most);
  out.resize(write(out.end()) - out.data());
}

}  // namespace

void encode_levels(MaskView valid, size_t rows, Bytes& out) {
  append_with(out, rows / 8 + 32, [&](char* start) {
    const size_t bytes = (rows + 7) / 8;
    char* end = write_varint(start + 4, valid.empty() ? rows << 1U : bytes << 1U | 1U);
    if (valid.empty()) {
      *end++ = 1;
    } else {
      end = std::copy_n(pack_bits(valid).data(), bytes, end);
    }
    store(start, static_cast<uint32_t>(end - start - 4));
    return end;
  });
}

template <class T>
void encode_deltas(std::span<const T> values, Bytes& out) {
  using Unsigned = std::make_unsigned_t<T>;
  constexpr size_t kBlock = kMiniblock * kMiniblocks;
  append_with(out, (values.size() / kBlock + 1) * (kBlock * sizeof(T) + 16) + 32, [&](char* end) {
    end = write_varint(write_varint(write_varint(end, kBlock), kMiniblocks), values.size());
    end = write_zigzag(end, values.empty() ? 0 : values[0]);
    std::array<Unsigned, kBlock> deltas;
    for (size_t first = 1; first < values.size(); first += kBlock) {
      const size_t count = std::min(kBlock, values.size() - first);
      T least = std::numeric_limits<T>::max();
      for (size_t i = 0; i < count; ++i) {
        deltas[i] = static_cast<Unsigned>(values[first + i]) - static_cast<Unsigned>(values[first + i - 1]);
        least = std::min(least, static_cast<T>(deltas[i]));
      }
      std::fill(deltas.begin() + count, deltas.end(), static_cast<Unsigned>(least));
      char* widths = write_zigzag(end, least);
      end = widths + kMiniblocks;
      for (size_t mini = 0; mini < kMiniblocks; ++mini) {
        Unsigned* own = deltas.data() + mini * kMiniblock;
        Unsigned bits = 0;
        for (size_t i = 0; i < kMiniblock; ++i) bits |= own[i] -= static_cast<Unsigned>(least);
        widths[mini] = static_cast<char>(std::bit_width(bits));
        end = pack(own, kMiniblock, std::bit_width(bits), end);
      }
    }
    return end;
  });
}

template void encode_deltas(std::span<const int32_t>, Bytes&);
template void encode_deltas(std::span<const int64_t>, Bytes&);

void encode_indices(std::span<const Row> indices, size_t entries, Bytes& out) {
  const size_t width = std::bit_width(std::max<size_t>(entries, 2) - 1);
  const size_t index_bytes = (width + 7) / 8;
  uint32_t runs = 1;
  for (size_t i = 1; i < indices.size(); ++i) runs += indices[i] != indices[i - 1] ? 1 : 0;
  // A page is all runs or all packed bits, whichever is shorter.
  const bool repeats = runs * (index_bytes + 1) * 8 < indices.size() * width;
  append_with(out, (repeats ? size_t{runs} * 9 : (indices.size() / 8 + 1) * width) + 16, [&](char* end) {
    *end++ = static_cast<char>(width);
    for (size_t first = 0, last = 0; repeats && first < indices.size(); first = last) {
      while (++last < indices.size() && indices[last] == indices[first]) {
      }
      end = write_varint(end, (last - first) << 1U);
      store(end, indices[first]);
      end += index_bytes;
    }
    if (repeats || indices.empty()) return end;
    const size_t whole = indices.size() / 8 * 8;
    std::array<uint32_t, 8> rest{};
    std::ranges::copy(indices.subspan(whole), rest.begin());
    end = write_varint(end, (indices.size() + 7) / 8 << 1U | 1U);
    end = pack(reinterpret_cast<const uint32_t*>(indices.data()), whole, width, end);
    return pack(rest.data(), whole < indices.size() ? 8 : 0, width, end);
  });
}

void encode_texts(const Texts& texts, std::span<const Row> rows, Bytes& out) {
  size_t bytes = 4 * rows.size();
  for (const Row row : rows) bytes += texts[row].size();
  append_with(out, bytes, [&](char* end) {
    for (const Row row : rows) {
      const std::string_view text = texts[row];
      store(end, static_cast<uint32_t>(text.size()));
      end = copy_padded(end + 4, text.data(), text.size());
    }
    return end;
  });
}

}  // namespace rowturn
