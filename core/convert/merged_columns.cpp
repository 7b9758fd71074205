#include "core/convert/merged_columns.hpp"

#include "core/convert/convert.hpp"

namespace rowturn {

void MergedColumns::add(const Schema& table, std::string_view table_name) {
  std::vector<Place>& places = tables_.emplace_back(schema_.size());
  std::vector<Field> added;
  for (size_t position = 0; position < table.size(); ++position) {
    const Field& field = table[position];
    const auto known = schema_.find(field.name);
    // A loose match must not take the place of a column that this table has by its exact name.
    if (!known || table.find(schema_[*known].name) != position) {
      added.push_back(field);
      places.push_back({position, field.type});
      continue;
    }
    const auto both = common_type(schema_[*known].type, field.type);
    if (!both) {
      refuse("column {} is {} in {}, and {} before it; give it one type with {}", quote(field.name), field.type.name(),
             table_name, schema_[*known].type.name(), Setting{"types"});
    }
    schema_.set_type(*known, *both);
    places[*known] = {position, field.type};
  }
  for (Field& field : added) schema_.add(std::move(field));
  if (tables_.size() == 1) schema_.explain_missing = table.explain_missing;
}

std::vector<Column> MergedColumns::arrange(size_t table, const std::vector<Column>& columns, size_t rows) const {
  std::vector<Column> arranged;
  for (const Field& field : schema_) {
    const auto at = position(table, arranged.size());
    const Type& type = at ? tables_[table][arranged.size()].type : field.type;
    const Column column = at ? columns[*at] : make_nulls(type, rows);
    arranged.push_back(type == field.type ? column : widen(column, type, field.type));
  }
  return arranged;
}

}  // namespace rowturn
