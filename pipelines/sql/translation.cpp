#include "pipelines/sql/translation.hpp"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include "core/base/unicode.hpp"

namespace rowturn::sql {
namespace {

std::vector<OrderKey> reversed(std::vector<OrderKey> order) {
  for (OrderKey& key : order) {
    key.descending = !key.descending;
    if (key.nulls != Nulls::as_in_database) key.nulls = key.nulls == Nulls::first ? Nulls::last : Nulls::first;
  }
  return order;
}

}  // namespace

void Names::take(std::string_view name) { taken_.insert(fold_case(name)); }

void Names::take_words(std::string_view text) {
  for (const char* pattern : {R"(([\pL\pN_]+))", R"re("([^"]*)")re", R"(\[([^\]]*)\])"}) {
    const RE2 word(pattern);
    absl::string_view rest = text;
    for (std::string found; RE2::FindAndConsume(&rest, word, &found);) take(found);
  }
}

bool Names::has(std::string_view name) const { return taken_.contains(fold_case(name)); }

std::string Names::fresh(const std::string& wanted) {
  std::string name = wanted;
  for (size_t number = 2; has(name); ++number) name = fmt::format("{}_{}", wanted, number);
  take(name);
  return name;
}

void Translation::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

Sql Translation::value(const BoundValue& bound, const std::optional<TypeSpec>& as) const {
  const Sql sql = checks().settle(value_sql(bound, input().columns, phrases, context.run.parameters), phrases);
  return as ? convert(sql, *as) : sql;
}

Sql Translation::convert(const Sql& sql, const TypeSpec& to) const {
  return checks().settle(phrases.as_value(phrases.convert(sql, to)), phrases);
}

std::string Translation::named(const Sql& sql, std::string_view name) const {
  const std::string text = phrases.as_value(sql).text;
  const std::string quoted = phrases.name(name);
  return text == quoted ? text : text + " AS " + quoted;
}

std::string Translation::add_step(const std::string& body, std::string_view suffix, std::string_view columns) {
  std::string name = phrases.name(step_names.fresh(context.node + std::string(suffix)));
  steps.push_back(step(name + std::string(columns), body));
  return name;
}

Relation Translation::extend(Relation rows, std::vector<std::string> added, std::string_view suffix) {
  if (added.empty()) return rows;
  added.insert(added.begin(), "t.*");
  rows.name = add_step(Select{std::move(added), rows.name + " t"}.text(), suffix);
  return rows;
}

std::string Translation::order_by(std::span<const OrderKey> order) const {
  std::vector<std::string> keys;
  for (const OrderKey& key : order) {
    const Sql column = phrases.column(key.column);
    const Sql direction{key.descending ? " DESC" : ""};
    keys.push_back(key.nulls == Nulls::as_in_database
                       ? column.text + direction.text
                       : phrases
                             .say(key.nulls == Nulls::first ? "nulls first" : "nulls last",
                                  {phrases.as_ordered(column), direction})
                             .text);
  }
  return fmt::format("ORDER BY {}", fmt::join(keys, ", "));
}

std::string Translation::window(const std::vector<Sql>& partition, std::span<const OrderKey> order) const {
  std::string keys;
  for (const Sql& key : partition) {
    if (!key.constant) keys += (keys.empty() ? "PARTITION BY " : ", ") + phrases.as_value(key).text;
  }
  return fmt::format("OVER ({}{}{})", keys, keys.empty() ? "" : " ", order_by(order));
}

Sql Translation::row_number(const std::vector<Sql>& partition, std::span<const OrderKey> order) const {
  return {"ROW_NUMBER() " + window(partition, order), {Kind::int64}};
}

void Translation::require_order(const Relation& rows, std::string_view feature) {
  if (rows.order.empty()) {
    refuse(R"({} depends on the order of the rows, and SQL's have none; put a sort before it, or set "order_by")",
           feature);
  }
}

std::vector<OrderKey> Translation::carry_order(const std::vector<Sql>& values, Select& select,
                                               std::string_view qualifier) {
  if (!wants_order) return {};
  std::vector<OrderKey> order = input().order;
  for (OrderKey& key : order) {
    const Sql column{std::string(qualifier) + phrases.name(key.column.name)};
    if (const auto same = std::ranges::find(values, column.text, &Sql::text); same != values.end()) {
      key.column.name = output[same - values.begin()].name;
    } else {
      if (input().columns.find_exactly(key.column.name)) key.column.name = column_names.fresh(key.column.name);
      select.columns.push_back(named(column, key.column.name));
    }
  }
  return order;
}

void Translation::forbid(const std::vector<Sql>& conditions, std::string_view reason, Select rows) {
  if (conditions.empty()) return;
  const Sql verdict =
      fill("CASE WHEN {0} THEN {1} END", {any_of(conditions), failure_message(context.node, reason, phrases)});
  rows.columns = {named(verdict, kFault)};
  verdicts.push_back(rows.text());
}

void Translation::forbid_ties(std::string_view feature, const Relation& rows, const std::vector<Sql>& partition,
                              const std::vector<Sql>& values, Taken taken) {
  const std::vector<OrderKey> order = taken == Taken::last ? reversed(rows.order) : rows.order;
  Select variants{.from = rows.name, .is_distinct = true};
  const auto add = [&](const Sql& value) {
    const Field column = helper("tied");
    variants.columns.push_back(named(value.type.is_text() ? phrases.as_text(value) : value, column.name));
    return phrases.name(column.name);
  };
  std::vector<std::string> places{
      add(order.empty() ? integer(1) : Sql{"RANK() " + window(partition, order), {Kind::int64}})};
  for (const Sql& key : partition) places.push_back(add(key));
  for (const Sql& value : values) add(value);
  Select ties;
  if (taken == Taken::all_not_null) {
    variants.clauses = {test("WHERE {0} IS NOT NULL", values).text};
  } else {
    ties.clauses = {"WHERE " + places[0] + " = 1"};
  }
  ties.from = variants.nested();
  ties.clauses.push_back("GROUP BY" + listed(places));
  forbid({test("COUNT(*) > 1", {})},
         fmt::format("{} depends on the order of rows that tie; sort them by more columns", feature), std::move(ties));
}

std::vector<std::string> Translation::finish_checks() const {
  std::vector<std::string> all;
  for (const Sql& verdict : checks().verdicts(context.node, phrases))
    all.push_back(Select{{named(verdict, kFault)}, checked_rows.empty() ? input().name : checked_rows}.text());
  all.append_range(verdicts);
  return all;
}

}  // namespace rowturn::sql
