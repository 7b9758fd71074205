#pragma once

#include "components/transforms/join/range_index.hpp"
#include "core/data/key_index.hpp"

namespace rowturn {

/// Rows of a reference, by key. Once it is finished, any number of threads may probe it.
class JoinTable {
 public:
  /// What can be worked out for a batch of the reference on any thread.
  struct Chunk {
    /// Columns after the reference's own are kept.
    Chunk(const Batch& reference_rows, const JoinPlan& plan);

    Batch rows;
    HashedKeys keys;
    Rows matchable;
    std::vector<Column> bounds;
    size_t widest_row = 0;  ///< at least the bytes of any row's added columns
  };

  /// Input rows, each beside a match, which is `kNoRow` for a row that has none.
  struct Pairs {
    Rows rows;
    RawVector<RowRef> matches;
    size_t unmatched = 0;             ///< input rows, listed or not
    std::optional<Row> second_match;  ///< the first row that has two where the plan allows one

    /// Calls `keeps(row, match)` for each pair in turn.
    template <class Test>
    void keep_if(Test keeps) {
      size_t kept = 0;
      for (size_t i = 0; i < rows.size(); ++i) {
        if (!keeps(rows[i], matches[i])) continue;
        rows[kept] = rows[i];
        matches[kept++] = matches[i];
      }
      rows.resize(kept);
      matches.resize(kept);
    }
  };

  /// Gives the pairs of one input batch in order, in pieces of a bounded size.
  class Probe {
   public:
    Probe(const JoinTable& table, const Batch& input_rows);

    bool is_done() const { return row_ == starts_.size(); }
    Pairs next(bool lists_unmatched);

   private:
    std::span<const RowRef> matches_of_row();

    const JoinTable& table_;
    RawVector<uint32_t> starts_;  ///< of the reference rows with each row's key
    RawVector<uint32_t> ends_;
    std::vector<Column> range_columns_;
    std::vector<Texts> range_values_;
    RawVector<RowRef> in_range_;
    size_t piece_bytes_;
    size_t most_pairs_;
    size_t row_ = 0;
    size_t given_ = 0;  ///< of that row's matches
  };

  JoinTable(const JoinPlan& plan, Context& context);

  /// Returns the first row whose key the table already had.
  std::optional<Row> add(const Chunk& chunk);
  std::optional<Row> first_known(const Chunk& chunk) const;
  void finish();

  size_t bytes() const { return reservation_.bytes(); }
  const std::vector<Batch>& chunks() const { return chunks_; }
  std::vector<Column> added_columns(std::span<const RowRef> matches) const;

  /// For a full join. Safe on any thread.
  void mark_matched(std::span<const RowRef> matches) const;
  Batch unmatched_rows(size_t chunk) const;

 private:
  size_t bytes_of(RowRef row) const;

  const JoinPlan& plan_;
  MemoryReservation reservation_;
  std::vector<Batch> chunks_;
  size_t chunk_bytes_ = 0;
  std::vector<ChunkedColumn> added_;
  size_t widest_row_ = 0;
  KeyIndex index_;
  Rows key_of_place_;           ///< until it is finished
  RawVector<RowRef> places_;    ///< of the matchable rows; once it is finished, those of each key stand together
  RawVector<uint32_t> starts_;  ///< of each key's places, and their end; empty if each key has one
  RangeIndex ranges_;
  mutable std::vector<Mask> matched_;
};

}  // namespace rowturn
