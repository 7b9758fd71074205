#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/data/column.hpp"

namespace rowturn {

/// The keys of a batch, from `identify_keys`, with their hashes. Null is a key like any other.
class HashedKeys {
 public:
  explicit HashedKeys(Column keys);

  size_t size() const { return hashes_.size(); }
  const Texts& texts() const { return texts_; }
  const uint64_t* hashes() const { return hashes_.data(); }

  /// Those of `rows` that fall to each of `parts` partitions, in order. Each `round` divides them afresh.
  std::vector<Rows> partition(std::span<const Row> rows, size_t parts, unsigned round = 0) const;

  /// Stands for null: it is not UTF-8, and is padded.
  static const std::string_view kNull;

 private:
  Column column_;
  Texts texts_;
  RawVector<uint64_t> hashes_;
};

/// Numbers distinct keys 0, 1, 2, ... as they first appear. Open addressing, with look-ups prefetched.
class KeyIndex {
 public:
  KeyIndex();
  size_t size() const { return entries_.size(); }
  size_t bytes() const { return slots_.bytes() + entries_.bytes() + tails_.bytes(); }

  /// The number of each listed row's key. Rows whose key is new are added to `new_rows`.
  Rows insert(const HashedKeys& keys, std::span<const Row> rows, Rows& new_rows);
  /// The number of each listed row's key, or `kNoRow`.
  Rows find(const HashedKeys& keys, std::span<const Row> rows) const;
  /// The same for every row of a column from `identify_keys`.
  Rows find(const Column& keys) const;

 private:
  struct Slot {
    uint32_t hash;
    Row id;
  };
  /// Short keys are compared without leaving the entry.
  struct Entry {
    std::array<uint64_t, 3> head;
    uint64_t size : 28;
    uint64_t tail : 36;  ///< where the bytes after the head start in `tails_`
  };

  bool holds(const Entry& entry, std::string_view key) const;
  size_t slot_of(std::string_view key, uint32_t hash) const;
  /// `missed` gives the number of a key that was not found where it is likeliest.
  template <class Missed>
  Rows look_up(const HashedKeys& keys, std::span<const Row> rows, Missed missed) const;
  template <size_t kWords, class KeyAt>
  void find_short(KeyAt key_at, std::span<Row> ids) const;
  void grow();

  RawVector<Slot> slots_;
  RawVector<Entry> entries_;
  Bytes tails_;
  size_t longest_ = 0;
};

}  // namespace rowturn
