#pragma once

#include "components/shared/grouping/set_table.hpp"

namespace rowturn {

/// A batch that is ready to be grouped by hash.
struct HashedBatch {
  HashedBatch(const Layout& layout, const Batch& batch, Faults& faults)
      : prepared(layout.prepare(batch, faults)), keys(identify_keys(layout.key_parts(prepared.heads), batch.rows)) {}

  Prepared prepared;
  HashedKeys keys;
};

/// Sets that are found by their key, in order of first appearance. A row's *ordinal* is its place in the whole input.
class HashTable {
 public:
  explicit HashTable(const Layout& layout) : sets(layout) {}

  /// Folds `rows` in, opening sets for new keys.
  template <class OrdinalOf>
  void add(const HashedBatch& batch, std::span<const Row> rows, const Faults& faults, Rows& duplicates,
           OrdinalOf ordinal_of) {
    Rows firsts;
    const Rows ids = index.insert(batch.keys, rows, firsts);
    sets.open(batch.prepared, firsts);
    for (const Row row : firsts) ordinals.push_back(ordinal_of(row));
    sets.fold(batch.prepared, rows, ids, faults, duplicates);
  }

  size_t bytes() const { return index.bytes() + sets.bytes() + ordinals.bytes(); }

  KeyIndex index;
  SetTable sets;
  RawVector<int64_t> ordinals;  ///< of each set's first row
};

}  // namespace rowturn
