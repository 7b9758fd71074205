#include "components/formats/odbc/load_order.hpp"

namespace rowturn {

void LoadOrder::add(const Destination& destination, const std::optional<SqlTable>& found,
                    const Connection& connection) {
  const TableName& name = found ? found->name : destination.table;
  const std::optional<TableName> listed = found ? full_name_of(name, connection) : std::nullopt;
  const auto known = std::ranges::find(tables_, listed.value_or(name), &LoadedTable::full_name);
  const bool is_new = known == tables_.end();
  LoadedTable& table = is_new ? tables_.emplace_back(name, listed.value_or(name), found.has_value()) : *known;
  if (is_new && listed) {
    if (const std::optional<std::string> engine = engine_without_rollback(*listed, connection)) {
      fail("{}: its engine, {}, could not undo a refused row or a failed run; change it to InnoDB",
           destination.failure(), *engine);
    }
    table.children = foreign_keys_to(*listed, connection);
  }
  (destination.mode == WriteMode::replace ? table.is_replaced : table.is_appended_to) = true;
  ++table.unfinished_sinks;
  by_destination_[&destination] = &table;
}

void LoadOrder::arrange() {
  std::vector<const LoadedTable*> visited;
  for (LoadedTable& table : tables_) place_after_parents(table, visited);
}

void LoadOrder::place_after_parents(LoadedTable& table, std::vector<const LoadedTable*>& visited) {
  if (std::ranges::contains(visited, &table)) return;
  visited.push_back(&table);
  for (LoadedTable& parent : tables_) {
    if (!std::ranges::contains(parent.children, table.full_name, &ForeignKey::child)) continue;
    place_after_parents(parent, visited);
    // One that still has no place closes a ring of keys, which no order can serve.
    if (std::ranges::contains(parents_first_, &parent)) table.parents.push_back(&parent);
  }
  parents_first_.push_back(&table);
}

LoadedTable& LoadOrder::table_of(const Destination& destination) const {
  LoadedTable& table = *by_destination_.at(&destination);
  if (table.is_replaced && table.is_appended_to)
    refuse("mode: another sink writes to table {} with the other mode", table.name.shown());
  for (const ForeignKey& key : table.children) {
    if (!table.is_replaced || !key.changes_child() || replaces(key.child)) continue;
    refuse(
        "mode: replacing table {} would change table {}, which refers to it with ON DELETE {}; replace that one in "
        "the same run, or append",
        table.name.shown(), key.child.shown(), key.on_delete);
  }
  return table;
}

bool LoadOrder::replaces(const TableName& full_name) const {
  const auto table = std::ranges::find(tables_, full_name, &LoadedTable::full_name);
  return table != tables_.end() && table->is_replaced;
}

}  // namespace rowturn
