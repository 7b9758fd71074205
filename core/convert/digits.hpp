#pragma once

#include <array>
#include <bit>

#include "core/data/raw_vector.hpp"
#include "core/data/type.hpp"

// Eight digits at a time in one word, the first in the lowest byte. Nothing here branches on a number's length, which
// would be mispredicted. Buffers are padded.

namespace rowturn {

constexpr uint64_t kEightDigits = 100'000'000;
constexpr uint64_t kZeros = 0x3030303030303030;
constexpr auto kSmallPowers = [] {
  std::array<int64_t, kInt64Digits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// Bits in each byte that is not 0 to 9.
[[gnu::always_inline]] inline uint64_t non_digits(uint64_t digits) {
  return (digits | (digits + 0x0606060606060606)) & 0xF0F0F0F0F0F0F0F0;
}

[[gnu::always_inline]] inline uint64_t gather_digits(uint64_t digits) {
  digits = (digits * 2561) >> 8U;
  digits = ((digits & 0x00FF00FF00FF00FF) * 6553601) >> 16U;
  return ((digits & 0x0000FFFF0000FFFF) * 42949672960001) >> 32U;
}

/// The digits of a number below 10^8.
[[gnu::always_inline]] inline uint64_t spread_digits(uint32_t value) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32U;
  const uint64_t hundreds = ((fours * 10'486) >> 20U) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16U;
  const uint64_t tens = ((twos * 103) >> 10U) & 0x000F000F000F000F;
  return tens | (twos - 10 * tens) << 8U;
}

/// Reads 1 to 8 digits. False if the text is anything else.
[[gnu::always_inline]] inline bool parse_short_digits(const char* text, size_t size, uint64_t& value) {
  const uint64_t digits = (load<uint64_t>(text) ^ kZeros) << ((64 - 8 * size) % 64);
  value = gather_digits(digits);
  return ((size - 1) >> 3U | non_digits(digits)) == 0;
}

/// Reads an optional minus and up to 16 digits.
[[gnu::always_inline]] inline bool parse_short_integer(std::string_view text, int64_t& value) {
  const size_t sign = *text.data() == '-' ? 1 : 0;
  const size_t size = text.size() - sign;
  uint64_t low = 0;
  uint64_t high = 0;
  const bool plain = size <= 8 ? parse_short_digits(text.data() + sign, size, low)
                               : size <= 16 && parse_short_digits(text.data() + sign, size - 8, high) &&
                                     parse_short_digits(text.end() - 8, 8, low);
  value = static_cast<int64_t>(((high * kEightDigits + low) ^ (0 - sign)) + sign);
  return plain;
}

/// The usual spelling of a number.
struct ShortNumber {
  uint64_t digits;
  size_t whole_digits;
  size_t decimals;
  bool negative;
};

/// Reads an optional minus, 1 to 16 digits, and perhaps `point` with more, up to 18 in all.
[[gnu::always_inline]] inline bool parse_short_number(std::string_view text, char point, ShortNumber& number) {
  number.negative = *text.data() == '-';
  const char* start = text.data() + (number.negative ? 1 : 0);
  const size_t size = text.end() - start;
  const auto leading_digits = [](const char* at) -> size_t {
    return std::countr_zero(non_digits(load<uint64_t>(at) ^ kZeros)) / 8;
  };
  number.whole_digits = std::min(leading_digits(start), size);
  number.decimals = 0;
  if (!parse_short_digits(start, number.whole_digits, number.digits) || text.empty()) return false;
  uint64_t eight = 0;
  if (number.whole_digits == 8) [[unlikely]] {
    const size_t more = std::min(leading_digits(start + 8), size - 8);
    if (parse_short_digits(start + 8, more, eight)) number.digits = number.digits * kSmallPowers[more] + eight;
    number.whole_digits += more;
  }
  if (number.whole_digits == size) return true;
  number.decimals = size - number.whole_digits - 1;
  if (start[number.whole_digits] != point || size > kSmallPowers.size()) return false;
  size_t left = number.decimals;
  for (; left > 8; left -= 8) {
    if (!parse_short_digits(text.end() - left, 8, eight)) return false;
    number.digits = number.digits * kEightDigits + eight;
  }
  const bool plain = parse_short_digits(text.end() - left, left, eight);
  number.digits = number.digits * kSmallPowers[left] + eight;
  return plain;
}

}  // namespace rowturn
