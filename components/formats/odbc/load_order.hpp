#pragma once

#include <atomic>
#include <deque>

#include "components/formats/odbc/catalog.hpp"
#include "components/formats/odbc/destination.hpp"

namespace rowturn {

/// A table that one or more sinks write.
struct LoadedTable {
  TableName name;       ///< as a statement names it
  TableName full_name;  ///< the same, however a sink spells it
  bool existed = false;
  bool is_replaced = false;
  bool is_appended_to = false;
  std::vector<ForeignKey> children;
  /// The loaded tables whose rows must be in before its own.
  std::vector<const LoadedTable*> parents;
  std::atomic<size_t> unfinished_sinks = 0;

  bool refers_to_itself() const { return std::ranges::contains(children, full_name, &ForeignKey::child); }
  bool has_whole_parents() const {
    return std::ranges::all_of(parents, [](const LoadedTable* parent) { return parent->unfinished_sinks == 0; });
  }
};

/// The tables that a flow writes in one transaction, in the order that their foreign keys ask for.
class LoadOrder {
 public:
  /// `found` is the destination's table, if it exists.
  void add(const Destination& destination, const std::optional<SqlTable>& found, const Connection& connection);
  /// Called after the last `add`.
  void arrange();

  /// Refuses a destination that is at odds with another, or whose emptying would change a table that the run keeps.
  LoadedTable& table_of(const Destination& destination) const;
  const std::vector<LoadedTable*>& parents_first() const { return parents_first_; }

 private:
  void place_after_parents(LoadedTable& table, std::vector<const LoadedTable*>& visited);
  bool replaces(const TableName& full_name) const;

  std::deque<LoadedTable> tables_;
  std::map<const Destination*, LoadedTable*> by_destination_;
  std::vector<LoadedTable*> parents_first_;
};

}  // namespace rowturn
