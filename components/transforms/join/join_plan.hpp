#pragma once

#include "core/convert/keys.hpp"
#include "core/operator/context.hpp"
#include "core/operator/operator.hpp"
#include "core/options/selector.hpp"

namespace rowturn {

enum class JoinKind : uint8_t { inner, left, full, semi, anti };
std::span<const std::string_view> choices(JoinKind);

/// How the rows of an input meet those of a reference. A lookup is a left join in which a miss is a fault, and a second
/// match is either left out or fails the run.
struct JoinPlan {
  enum class Side : uint8_t { input, reference };
  struct Key {
    size_t input;
    size_t reference;
    Type type;  ///< in which the two are compared
  };
  /// The reference row must have `from` <= `input` < `to`.
  struct Range {
    size_t input;
    size_t from;
    size_t to;
    Type type;
  };

  Schema input;
  Schema reference;
  Schema output;  ///< the input's columns, and then the added ones
  std::vector<Key> keys;
  std::vector<Range> ranges;
  std::vector<Picked> added;
  JoinKind kind = JoinKind::inner;
  bool is_lookup = false;
  bool first_wins = false;
  bool nulls_match = false;
  KeyFolding folding;

  bool keeps_unmatched_input() const {
    return kind == JoinKind::left || kind == JoinKind::full || kind == JoinKind::anti;
  }
  bool needs_one_match() const { return is_lookup || kind == JoinKind::semi || kind == JoinKind::anti; }
  bool refuses_second_match() const { return is_lookup && !first_wins; }
  void mark_read(Side side, Usage& columns) const;

  /// For `HashedKeys`.
  Column keys_of(const Batch& rows, Side side) const;
  /// As in `Shop = "Harbour"`.
  std::string describe(const Batch& rows, Side side, size_t row) const;
  /// Why the run fails at this row: one of the reference that repeats a key, or one of the input with two matches.
  std::string describe_second_match(const Batch& rows, Side side, size_t row, const SourceNames& origins) const;
  void report_miss(const Batch& rows, size_t row, Faults& faults) const;

  // Output rows.
  Batch joined(const Batch& input_rows, std::vector<Column> added_columns) const;
  Batch without_reference(const Batch& input_rows) const;
  Batch without_input(const Batch& reference_rows) const;
};

}  // namespace rowturn
