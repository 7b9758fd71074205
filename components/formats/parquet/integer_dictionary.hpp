#pragma once

#include <bit>
#include <optional>

#include "core/data/column.hpp"

namespace rowturn {

/// The distinct values of a chunk, and for each of its values the number of its entry.
template <class T>
struct IntegerDictionary {
  RawVector<T> entries;
  Rows numbers;

  /// Nothing if the values repeat too seldom for a dictionary to pay, which mostly shows in the first few thousand.
  static std::optional<IntegerDictionary> of(std::span<const T> values) {
    constexpr size_t kMostEntries = 32 << 10;
    constexpr size_t kBlock = 4 << 10;
    const size_t most = std::min(kMostEntries, values.size() / 2);
    if (most == 0) return std::nullopt;
    // A slot holds its entry's number plus one. The table stays about half empty, and in the cache.
    RawVector<uint16_t> slots(2 * std::bit_ceil(most + 1), 0);
    const size_t mask = slots.size() - 1;
    const int shift = std::countl_zero(mask);
    IntegerDictionary made{RawVector<T>(most), Rows(values.size())};
    T* __restrict entries = made.entries.data();
    Row* __restrict numbers = made.numbers.data();
    size_t count = 0;
    for (size_t first = 0; first < values.size(); first += kBlock) {
      const size_t last = std::min(first + kBlock, values.size());
      for (size_t i = first; i < last; ++i) {
        const T value = values[i];
        size_t slot = hash(value) >> shift;
        while (slots[slot] != 0 && entries[slots[slot] - 1] != value) slot = (slot + 1) & mask;
        if (slots[slot] == 0) [[unlikely]] {
          if (count == most) return std::nullopt;
          entries[count++] = value;
          slots[slot] = static_cast<uint16_t>(count);
        }
        numbers[i] = slots[slot] - 1;
      }
      if (count > last - last / 16) return std::nullopt;
    }
    made.entries.resize(count);
    return made;
  }

 private:
  /// One product alone would crowd the multiples of some numbers into few slots.
  static uint64_t hash(T value) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    const uint64_t product = static_cast<uint64_t>(value) * kOdd;
    return (product ^ product >> 32U) * kOdd;
  }
};

}  // namespace rowturn
