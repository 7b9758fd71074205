#include "components/formats/parquet/encodings.hpp"

#include <bit>

namespace rowturn {
namespace {

char* write_varint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) *out++ = static_cast<char>(value | 0x80U);
  *out++ = static_cast<char>(value);
  return out;
}

/// Eight values fill whole bytes. With the width known, every shift is a constant.
template <size_t kWidth>
void pack_eights(const uint32_t* values, size_t eights, char* out) {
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

/// `count` is a multiple of 8, and `width` at least 1.
char* pack(const uint32_t* values, size_t count, size_t width, char* out) {
  static constexpr auto kPackers = []<size_t... kWidths>(std::index_sequence<kWidths...>) {
    return std::array{pack_eights<kWidths + 1>...};
  }(std::make_index_sequence<32>());
  kPackers[width - 1](values, count / 8, out);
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
