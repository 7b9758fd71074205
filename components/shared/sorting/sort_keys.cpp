// Sorts ten bytes of each key at a time, with the row's place in the same 128 bits, by Highway's vector quicksort.

#include "components/shared/sorting/sort_keys.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <numeric>

#include "core/convert/keys.hpp"

namespace rowturn {
namespace {

using Entry = UInt128;
constexpr size_t kDigit = 10;
constexpr unsigned kRowBits = 20;
constexpr unsigned kPlaceBits = 48;
constexpr size_t kShared = 1 << 14;  ///< fewer entries are not worth sharing between threads
static_assert(Run::kMostBatchRows <= size_t{1} << kRowBits);

RowRef place_of(Entry entry) {
  const uint64_t place = static_cast<uint64_t>(entry) & ((uint64_t{1} << kPlaceBits) - 1);
  return {static_cast<uint32_t>(place >> kRowBits), static_cast<Row>(place & ((1U << kRowBits) - 1))};
}

Entry entry_of(std::string_view key, size_t depth, RowRef place) {
  const auto head = head_of<2>(key.substr(std::min(depth, key.size())));
  return Entry{__builtin_bswap64(head[0])} << 64U | __builtin_bswap64(head[1]) >> kPlaceBits << kPlaceBits |
         uint64_t{place.chunk} << kRowBits | static_cast<uint64_t>(place.row);
}

bool ties(Entry a, Entry b) { return (a ^ b) >> kPlaceBits == 0; }

class KeySorter {
 public:
  KeySorter(const ChunkedColumn& keys, const Run& run) : keys_(keys), run_(run) {}

  /// Sorts entries that hold their keys' bytes from `depth` on.
  void sort(std::span<Entry> entries, size_t depth) const {
    // One long tie is followed in this loop, so that long keys do not deepen the stack.
    while (true) {
      sort_digits(entries, 4 * run_.threads);
      if (!ties(entries.front(), entries.back())) break;
      if (!reload(entries, depth += kDigit)) return;
    }
    const size_t pieces = entries.size() / kShared + 1;
    std::vector<size_t> starts(pieces + 1, entries.size());
    for (size_t piece = 0; piece < pieces; ++piece) {
      const Entry lowest_tie = entries[piece * entries.size() / pieces] >> kPlaceBits << kPlaceBits;
      starts[piece] = std::ranges::lower_bound(entries, lowest_tie) - entries.begin();
    }
    const auto refine = [&](size_t piece) {
      break_ties(entries.subspan(starts[piece], starts[piece + 1] - starts[piece]), depth + kDigit);
    };
    pieces == 1 ? refine(0) : run_.parallel_for(pieces, refine);
  }

 private:
  void sort_digits(std::span<Entry> entries, size_t ways) const {
    if (entries.size() < 16) return std::ranges::sort(entries), void();
    if (std::ranges::is_sorted(entries)) return;
    if (entries.size() < kShared || ways <= 4) {
      return hwy::VQSort(reinterpret_cast<hwy::uint128_t*>(entries.data()), entries.size(), hwy::SortAscending());
    }
    std::array<Entry, 255> sample{};
    for (size_t i = 0; i < sample.size(); ++i) sample[i] = entries[i * entries.size() / sample.size()];
    std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
    const Entry pivot = sample[sample.size() / 2];
    size_t lower = 0;
    for (Entry& entry : entries) {
      const Entry value = std::exchange(entry, entries[lower]);
      entries[lower] = value;
      lower += value < pivot ? 1 : 0;
    }
    run_.parallel_for(
        2, [&](size_t half) { sort_digits(half == 0 ? entries.first(lower) : entries.subspan(lower), ways / 2); });
  }

  void break_ties(std::span<Entry> entries, size_t depth) const {
    size_t fetched = 0;
    for (size_t first = 0, end = 0; first < entries.size(); first = end) {
      while (++end < entries.size() && ties(entries[first], entries[end])) {
      }
      // Ties are short and their keys scattered, so those of the next few are fetched meanwhile.
      for (; end - first > 1 && fetched < std::min(first + 64, entries.size()); ++fetched) {
        fetched = std::max(fetched, first);
        __builtin_prefetch(keys_.text(place_of(entries[fetched])).data());
      }
      const std::span<Entry> tied = entries.subspan(first, end - first);
      if (tied.size() > 1 && reload(tied, depth)) sort(tied, depth);
    }
  }

  /// False if the tied keys have ended. No key starts with another, so one of them tells.
  bool reload(std::span<Entry> tied, size_t depth) const {
    if (keys_.text(place_of(tied[0])).size() <= depth) return false;
    for (Entry& entry : tied) entry = entry_of(keys_.text(place_of(entry)), depth, place_of(entry));
    return true;
  }

  const ChunkedColumn& keys_;
  const Run& run_;
};

/// How many bytes all keys start with alike.
size_t common_start(const ChunkedColumn& keys, std::span<const size_t> sizes, const Run& run) {
  const std::string_view model = keys.text({0, 0});
  std::vector<size_t> common(sizes.size());
  run.parallel_for(sizes.size(), [&](size_t chunk) {
    const auto head = head_of<2>(model);
    Entry differences = 0;
    for (size_t row = 0; row < sizes[chunk]; ++row) {
      const auto other = head_of<2>(keys.text({static_cast<uint32_t>(chunk), static_cast<Row>(row)}));
      differences |= Entry{head[1] ^ other[1]} << 64U | (head[0] ^ other[0]);
    }
    const auto low = static_cast<uint64_t>(differences);
    common[chunk] =
        (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(differences >> 64U))) / 8;
  });
  return std::ranges::min(common);
}

}  // namespace

Rows ascending_order(std::span<const int64_t> numbers) {
  RawVector<uint64_t> entries(numbers.size());
  for (size_t row = 0; row < numbers.size(); ++row)
    entries[row] = static_cast<uint64_t>(numbers[row]) << kRowBits | row;
  hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
  Rows order(numbers.size());
  std::ranges::transform(entries, order.begin(), [](uint64_t entry) { return place_of(entry).row; });
  return order;
}

RawVector<RowRef> sorted_order(const ChunkedColumn& keys, std::span<const size_t> sizes, const Run& run) {
  if (keys.rows() == 0) return {};
  std::vector<size_t> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), size_t{0});
  const size_t depth = common_start(keys, sizes, run);
  RawVector<Entry> entries(keys.rows());
  run.parallel_for(sizes.size(), [&](size_t chunk) {
    for (size_t row = 0; row < sizes[chunk]; ++row) {
      const RowRef place{static_cast<uint32_t>(chunk), static_cast<Row>(row)};
      entries[starts[chunk] + row] = entry_of(keys.text(place), depth, place);
    }
  });
  KeySorter(keys, run).sort(entries, depth);
  RawVector<RowRef> order(entries.size());
  run.parallel_for(sizes.size(), [&](size_t chunk) {
    std::transform(&entries[starts[chunk]], &entries[starts[chunk]] + sizes[chunk], &order[starts[chunk]], place_of);
  });
  return order;
}

}  // namespace rowturn
