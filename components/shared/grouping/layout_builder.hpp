#pragma once

#include <deque>

#include "components/shared/grouping/key_options.hpp"
#include "components/shared/grouping/layout.hpp"
#include "core/options/selector.hpp"

namespace rowturn {

/// How a cell takes its values. A node gives defaults, which a value or a column may override.
struct CellOptions {
  std::optional<Aggregate> aggregate;
  std::optional<TypeSpec> as;
  std::optional<Json> fill;

  void declare(Options& options);
  CellOptions over(const CellOptions& defaults) const;
  bool operator==(const CellOptions&) const = default;
};

/// Puts a layout together from a node's options, and refuses what cannot work.
class LayoutBuilder {
 public:
  LayoutBuilder(Schema input, const KeyOptions& keys, Context& context);

  /// Binds a value, and notes that the columns which it reads have a role.
  BoundValue bind(const NamedValue& value);
  void add_on(const NamedValue& value);
  void add_key(const NamedValue& value) { keys_.push_back(bind(value)); }
  void add_keys(const Selector& selector, bool spare_roles = false) { add_picked(selector, spare_roles, keys_); }
  void add_passed(const Selector& selector) { add_picked(selector, false, passed_); }
  /// Makes a key of every column that has no role so far.
  void add_remaining_keys();

  /// Cells that take `value` in this way. Refuses an aggregate that does not suit the value.
  struct Recipe {
    Value value;
    CellOptions options;
    Measure measure;
  };
  const Recipe& recipe(const Value& value, const CellOptions& options);

  /// The slot of each pivot key; there is one column for each of `on`.
  Rows add_slots(const std::vector<Column>& keys, size_t count);
  size_t slots() const { return layout_.slots.size(); }
  /// `origin` says where the name came from, should it clash.
  void add_cell(Row slot, const Recipe& recipe, std::string name, std::string origin);

  const std::vector<BoundValue>& on() const { return layout_.on; }
  const std::vector<BoundValue>& keys() const { return keys_; }
  void narrow(Usage& input) const { input = has_role_; }

  /// Refuses an empty or repeated output name; `advice` says how to mend it.
  void check_names(const Diagnostic& advice) const;
  /// What compares the pivot keys, starting with the listed ones; null if nothing does. Call it when all are listed.
  const std::shared_ptr<NearKeys>& near_slots();
  Layout finish() &&;

  std::vector<KeyPart> on_parts(const Batch& keys) const { return layout_.on_parts(keys.columns); }

 private:
  void add_picked(const Selector& selector, bool spare_roles, std::vector<BoundValue>& values);
  std::vector<size_t> columns_with_roles() const;

  Schema input_;
  Context& context_;
  bool watches_keys_;
  Usage has_role_;
  std::vector<BoundValue> keys_;
  std::vector<BoundValue> passed_;
  std::deque<Recipe> recipes_;
  std::vector<const Recipe*> recipe_of_measure_;
  std::vector<Field> cell_fields_;
  std::vector<std::string> cell_origins_;
  Layout layout_;
};

}  // namespace rowturn
