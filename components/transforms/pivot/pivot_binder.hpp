#pragma once

#include "components/shared/grouping/layout_builder.hpp"

// What pivot and denormalize share: turning pivot keys, listed or found, into output columns.

namespace rowturn {

/// A value to spread over columns.
struct SpreadValue : NamedValue {
  CellOptions cell;
  void declare(Options& options);
};

/// An entry of `columns`: a pivot key, or an object.
struct ListedColumn {
  std::optional<Json> when;
  std::optional<std::string> name;
  std::optional<Value> value;
  CellOptions cell;

  void declare(Options& options);
  void check() const;
};

enum class ColumnOrder : uint8_t { seen, sorted };
std::span<const std::string_view> choices(ColumnOrder);

struct SpreadOptions {
  std::vector<NamedValue> on;
  std::vector<SpreadValue> values;
  std::optional<std::vector<ListedColumn>> columns;
  CellOptions cell;
  std::string names;
  ColumnOrder order = ColumnOrder::seen;
  size_t max_columns = 20'000;
  InputOrder input = InputOrder::sorted;
  KeyOptions keys;

  /// Declares `aggregate`, `as`, `fill`, `order`, `max_columns`, `input` and `ignore_in_keys`.
  void declare_shared(Options& options);
};

class PivotBinder {
 public:
  /// What the node calls three of the options, and how to mend a name that clashes.
  struct Wording {
    std::string_view values;
    std::string_view columns;
    Diagnostic advice;
  };

  /// Binds `on`, `values` and the listed columns. The caller then adds the keys to `builder`.
  PivotBinder(SpreadOptions options, Wording wording, Binding& binding);

  const SpreadOptions& options() const { return options_; }
  const std::vector<const LayoutBuilder::Recipe*>& recipes() const { return recipes_; }

  /// Adds the columns of the pivot keys that have none yet; there is one column of keys for each of `on`.
  void add_found(const Batch& keys);
  void check_names() const { builder.check_names(wording_.advice); }
  /// `found_nothing` marks the output of a discovery that found no columns; `found_in_input`, one that saw these rows.
  std::unique_ptr<Operator> finish(bool found_nothing = false, bool found_in_input = false) &&;

  LayoutBuilder builder;

 private:
  void add_listed(const ListedColumn& column);
  std::string name_for(std::span<const std::string> key, std::string_view value) const;

  SpreadOptions options_;
  Wording wording_;
  Context& context_;
  std::vector<const LayoutBuilder::Recipe*> recipes_;  ///< for each value; empty unless columns are discovered
  std::vector<std::string> value_names_;
};

/// Finds the pivot keys in the main input or, given `reference`, in its one column; then pivots.
std::unique_ptr<Operator> make_discovery(PivotBinder binder, const std::optional<Schema>& reference = {});

}  // namespace rowturn
