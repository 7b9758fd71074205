#include "core/data/key_index.hpp"

#include <xxhash.h>

#include <limits>

#include "core/base/errors.hpp"

namespace rowturn {
namespace {

using Head = std::array<uint64_t, 3>;
constexpr size_t kHeadSize = sizeof(Head);
constexpr size_t kLongestKey = (size_t{1} << 28U) - 1;
constexpr size_t kSlotsInCache = size_t{1} << 13U;
constexpr size_t kRoomy = 32;
constexpr ptrdiff_t kAhead = 24;
/// A key's nth probe is at its hash xor n, so the first ones stay within this many slots, which are one cache line.
constexpr size_t kLine = 8;
constexpr std::array<char, kPadding> kNullBytes{'\xFF'};

uint64_t mix(uint64_t a, uint64_t b) {
  const UInt128 product = UInt128{a} * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
}

[[gnu::always_inline]] inline uint64_t hash_of(const Head& head, size_t size) {
  return mix(head[0] ^ 0xFF51AFD7ED558CCD, (head[1] ^ 0xC4CEB9FE1A85EC53) + size + head[2] * 0x9E3779B97F4A7C15);
}

[[gnu::always_inline]] inline uint64_t hash_of(std::string_view key) {
  return key.size() > kHeadSize ? XXH3_64bits(key.data(), key.size()) : hash_of(head_of<3>(key), key.size());
}

}  // namespace

const std::string_view HashedKeys::kNull{kNullBytes.data(), 1};

HashedKeys::HashedKeys(Column keys) : column_(std::move(keys)), texts_(column_), hashes_(texts_.size()) {
  uint64_t* __restrict hashes = hashes_.data();
  texts_.with_reader(kNull, [hashes, rows = size()](auto key_at) {
    for (size_t row = 0; row < rows; ++row) hashes[row] = hash_of(key_at(row));
  });
}

std::vector<Rows> HashedKeys::partition(std::span<const Row> rows, size_t parts, unsigned round) const {
  std::vector<Rows> divided(parts);
  // Room for twice an even share spares a counting pass.
  for (Rows& part : divided) part.reserve(std::min(rows.size(), 2 * rows.size() / parts + 16));
  const uint64_t stir = 0x9E3779B97F4A7C15 * (2 * round + 1);
  const uint64_t* hashes = hashes_.data();
  for (const Row row : rows) {
    const uint64_t hash = round == 0 ? hashes[row] : mix(hashes[row], stir) * stir;
    divided[((hash >> 32U) * parts) >> 32U].push_back(row);
  }
  return divided;
}

KeyIndex::KeyIndex() : slots_(256, {0, kNoRow}) { entries_.reserve(16); }

[[gnu::always_inline]] inline bool KeyIndex::holds(const Entry& entry, std::string_view key) const {
  const Head head = head_of<3>(key);
  if (((entry.head[0] ^ head[0]) | (entry.head[1] ^ head[1]) | (entry.head[2] ^ head[2]) | (entry.size ^ key.size())) !=
      0) {
    return false;
  }
  return key.size() <= kHeadSize || std::memcmp(&tails_[entry.tail], &key[kHeadSize], key.size() - kHeadSize) == 0;
}

[[gnu::always_inline]] inline size_t KeyIndex::slot_of(std::string_view key, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t probe = 0;; ++probe) {
    const size_t at = (hash ^ probe) & mask;
    if (slots_[at].id == kNoRow || (slots_[at].hash == hash && holds(entries_[slots_[at].id], key))) return at;
  }
}

/// Each key goes through three steps, some rows apart, so that its misses on the slot and on the entry overlap with the
/// work on other keys, and no branch waits for one.
template <class Missed>
Rows KeyIndex::look_up(const HashedKeys& keys, std::span<const Row> rows, Missed missed) const {
  Rows ids(rows.size());
  keys.texts().with_reader(HashedKeys::kNull, [&, hashes = keys.hashes(), found = ids.data()](auto key_at) {
    const auto count = std::ssize(rows);
    for (ptrdiff_t i = -2 * kAhead; i < count; ++i) {
      const size_t mask = slots_.size() - 1;
      const Slot* slots = slots_.data();
      if (i + 2 * kAhead < count) __builtin_prefetch(slots + (hashes[rows[i + 2 * kAhead]] & mask));
      if (i + kAhead >= 0 && i + kAhead < count) {
        const auto hash = static_cast<uint32_t>(hashes[rows[i + kAhead]]);
        const Slot* line = slots + (hash & mask & ~(kLine - 1));
        uint64_t match = 0;  // one more than a number. Two keys with one hash give nonsense, which is then missed.
        for (size_t at = 0; at < kLine; ++at) {
          const auto slot = load<uint64_t>(line + at);
          match |= ((slot >> 32U) + 1) & (0 - static_cast<uint64_t>((slot & UINT32_MAX) == hash));
        }
        const auto id = static_cast<uint32_t>(match - 1);
        found[i + kAhead] = static_cast<Row>(id) | -static_cast<Row>(id >= size());
        __builtin_prefetch(entries_.data() + found[i + kAhead]);
      }
      if (i < 0) continue;
      const std::string_view key = key_at(rows[i]);
      if (found[i] == kNoRow || !holds(entries_[found[i]], key))
        found[i] = missed(rows[i], key, static_cast<uint32_t>(hashes[rows[i]]));
    }
  });
  return ids;
}

Rows KeyIndex::insert(const HashedKeys& keys, std::span<const Row> rows, Rows& new_rows) {
  return look_up(keys, rows, [&](Row row, std::string_view key, uint32_t hash) {
    Slot& slot = slots_[slot_of(key, hash)];
    if (slot.id != kNoRow) return slot.id;
    if (key.size() > kLongestKey) fail("a key is longer than 256 MB");
    const auto id = static_cast<Row>(size());
    slot = {hash, id};
    longest_ = std::max(longest_, key.size());
    entries_.push_back({head_of<3>(key), key.size() & kLongestKey, tails_.size() & ((uint64_t{1} << 36U) - 1)});
    if (key.size() > kHeadSize) tails_.append(key.substr(kHeadSize));
    new_rows.push_back(row);
    // While the table is small, more room is free and makes almost every first probe hit.
    if (size() * (slots_.size() < kSlotsInCache ? 64 : 2) > slots_.size()) grow();
    return id;
  });
}

Rows KeyIndex::find(const HashedKeys& keys, std::span<const Row> rows) const {
  return look_up(keys, rows,
                 [this](Row, std::string_view key, uint32_t hash) { return slots_[slot_of(key, hash)].id; });
}

/// A few keys of up to `kWords` words in a roomy table, as a pivot's are, need neither passes nor stored hashes.
template <size_t kWords, class KeyAt>
[[gnu::noinline]] void KeyIndex::find_short(KeyAt key_at, std::span<Row> ids) const {
  const Slot* slots = slots_.data();
  const Entry* entries = entries_.data();
  const size_t mask = slots_.size() - 1;
  for (size_t row = 0; row < ids.size(); ++row) {
    const std::string_view key = key_at(row);
    Head head{};
    std::ranges::copy(head_of<kWords>(key), head.begin());
    Row id = kNoRow;
    const size_t hash = hash_of(head, key.size());
    for (size_t probe = 0; (id = slots[(hash ^ probe) & mask].id) != kNoRow; ++probe) {
      uint64_t difference = entries[id].size ^ key.size();
#pragma GCC unroll 3
      for (size_t word = 0; word < kWords; ++word) difference |= entries[id].head[word] ^ head[word];
      if (difference == 0) [[likely]] {
        break;
      }
    }
    ids[row] = id;
  }
}

Rows KeyIndex::find(const Column& keys) const {
  const size_t rows = length(keys);
  const Texts texts(keys);
  Rows ids(rows);
  if (texts.indices != nullptr && texts.entries < rows && texts.valid.all()) {
    const Rows by_entry = find(keys->dictionary);
    for (size_t row = 0; row < rows; ++row) ids[row] = by_entry[texts.indices[row]];
    return ids;
  }
  if (size() * kRoomy > slots_.size() || longest_ > kHeadSize) return find(HashedKeys(keys), row_range(0, rows));
  texts.with_reader(HashedKeys::kNull, [&](auto key_at) {
    longest_ <= 8    ? find_short<1>(key_at, ids)
    : longest_ <= 16 ? find_short<2>(key_at, ids)
                     : find_short<3>(key_at, ids);
  });
  return ids;
}

void KeyIndex::grow() {
  if (size() > std::numeric_limits<Row>::max() / 2) fail("over a billion keys are held in memory; lower --memory");
  const RawVector<Slot> before = std::exchange(slots_, RawVector<Slot>(2 * slots_.size(), {0, kNoRow}));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : before) {
    if (slot.id == kNoRow) continue;
    size_t probe = 0;
    while (slots_[(slot.hash ^ probe) & mask].id != kNoRow) ++probe;
    slots_[(slot.hash ^ probe) & mask] = slot;
  }
}

}  // namespace rowturn
