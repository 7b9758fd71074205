#pragma once

#include "components/shared/expression/value.hpp"
#include "components/shared/grouping/aggregates.hpp"
#include "components/shared/grouping/near_keys.hpp"
#include "core/convert/keys.hpp"
#include "core/data/key_index.hpp"

// The engine under pivot, denormalize and aggregate. Rows with one key form a *set*, and give one output row. A row's
// pivot key picks a *slot*, and a slot has one or more *cells*, each of which is an output column.

namespace rowturn {

/// Cells that take the same value in the same way. Their states stand side by side, set after set.
struct Measure {
  BoundValue value;
  std::optional<TypeSpec> as;
  Aggregate aggregate = Aggregate::none;
  AggregateTypes types;
  Column fill;  ///< one row, if there is one

  size_t width = 0;
  Rows position_of_slot;  ///< `kNoRow` where the slot has no cell of this measure

  /// The same measure without any cell.
  Measure blank() const { return {value, as, aggregate, types, fill}; }
  bool can_fail() const { return as || value.can_fail(); }
};

/// What can be worked out for a batch's rows, each by itself.
struct Prepared {
  Batch heads;  ///< the keys, and then the columns that are passed through
  Rows keyed;   ///< the rows that have a key: all, unless an expression failed
  std::vector<Column> on;
  Rows slots;                  ///< `kNoRow` for a row that goes to none
  std::vector<Column> values;  ///< for each measure
  bool any_unmatched = false;
};

/// Where each row goes. It does not change once rows flow.
struct Layout {
  struct Cell {
    size_t measure;
    size_t position;
  };

  std::vector<BoundValue> heads;
  size_t key_count = 0;
  std::vector<BoundValue> on;  ///< with none, every row goes to slot 0
  KeyIndex slots;
  std::vector<std::vector<Column>> listed_keys;  ///< by slot, where each was added by itself
  Mask exclusive;                                ///< for each slot, whether a second row is a `duplicate_key`
  std::vector<Measure> measures;
  std::vector<Measure> discovering;  ///< what kept a faulty row from adding its column to a discovery
  std::vector<Cell> cells;
  Schema output;
  KeyFolding folding;
  bool has_set_for_no_rows = false;      ///< as an aggregate without keys has
  std::shared_ptr<NearKeys> near_sets;   ///< null unless they are watched
  std::shared_ptr<NearKeys> near_slots;  ///< likewise

  /// Reports every fault but `duplicate_key`.
  Prepared prepare(const Batch& batch, Faults& faults) const;
  Batch evaluate_heads(const Batch& batch, Faults& faults, Rows& keyed) const;
  std::vector<KeyPart> key_parts(const Batch& of_heads) const;
  std::vector<KeyPart> on_parts(const std::vector<Column>& columns) const;

  void report_duplicates(const Prepared& prepared, Rows rows, Faults& faults) const;
  void narrow(Usage& input) const;
  /// Has the pivot keys that no column takes compared with those that one does.
  void watch_unmatched(const Prepared& prepared, Work& work) const;
  /// Makes finished sets the output of `work`. Their keys are compared with each other, and logged if tracing is on.
  void emit(Batch output_rows, Work& work, const Context& context) const;

 private:
  Column values_of(const Measure& measure, const Batch& batch, MaskView reaching, Faults& faults) const;
  std::string describe_keys(const Prepared& prepared, Row row, std::string_view relation) const;
};

/// Whether the rows of a set stand together.
enum class InputOrder : uint8_t { sorted, runs, unsorted };
std::span<const std::string_view> choices(InputOrder);

std::unique_ptr<Operator> make_sorted_grouping(Layout layout, bool check, Context& context);
std::unique_ptr<Operator> make_hashed_grouping(Layout layout, Context& context);

std::unique_ptr<Operator> make_grouping(Layout layout, InputOrder order, Context& context);

}  // namespace rowturn
