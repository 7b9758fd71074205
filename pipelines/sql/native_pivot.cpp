#include "pipelines/sql/native_pivot.hpp"

#include <fmt/ranges.h>

#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"

namespace rowturn::sql {
namespace {

/// PIVOT takes one plain aggregate, and keys that are not null.
bool means_the_same(const SimplePivot& pivot, const Translation& node) {
  const Aggregate aggregate = pivot.plan.measures[0].aggregate;
  if (aggregate == Aggregate::first || aggregate == Aggregate::last || aggregate > Aggregate::count ||
      pivot.plan.measures[0].fill || pivot.value.type.kind == Kind::boolean ||
      !(pivot.on.type.is_text() || pivot.on.type.is_integer())) {
    return false;
  }
  // Where the keys become names, they must be fit for that.
  Names names;
  for (size_t key = 0; key < pivot.keys.size(); ++key) names.take(node.output[key].name);
  return std::ranges::all_of(pivot.plan.slots, [&](const std::vector<Column>& key) {
    const std::optional<std::string> text = text_at(key[0], pivot.on.type, 0);
    return text && (node.phrases.dialect.pivot != Dialect::Pivot::by_key ||
                    (is_fit_name(*text) && names.fresh(*text) == *text));
  });
}

}  // namespace

std::optional<Select> native_pivot(const SimplePivot& pivot, Translation& node) {
  const Dialect::Pivot style = node.phrases.dialect.pivot;
  if (style == Dialect::Pivot::none || !means_the_same(pivot, node)) return std::nullopt;
  const described::Grouping::Measure& measure = pivot.plan.measures[0];
  Select inner{{}, pivot.from};
  Select outer;
  for (const Sql& key : pivot.keys) {
    inner.columns.push_back(node.named(key, node.output[outer.columns.size()].name));
    outer.columns.push_back(node.phrases.name(node.output[outer.columns.size()].name));
  }
  std::vector<std::string> literals;
  std::vector<std::string> entries;
  for (const described::Grouping::Cell& cell : pivot.plan.cells) {
    const Sql key = node.phrases.literal(pivot.plan.slots[cell.slot][0], pivot.on.type);
    const std::string& name = node.output[pivot.keys.size() + entries.size()].name;
    const bool by_key = style == Dialect::Pivot::by_key;
    literals.push_back(key.text);
    entries.push_back(by_key                              ? node.phrases.name(key.constant->text)
                      : style == Dialect::Pivot::by_alias ? node.named(key, name)
                                                          : key.text);
    outer.columns.push_back(by_key ? node.named({entries.back()}, name) : node.phrases.name(name));
  }

  Sql value = pivot.value;
  if (measure.as || measure.value.can_fail())
    value = fill("CASE WHEN {0} IN ({1}) THEN {2} END", {pivot.on, {fmt::to_string(fmt::join(literals, ", "))}, value},
                 value.type);
  if (measure.aggregate == Aggregate::avg) value = node.phrases.widen(value, {Kind::float64});
  if (measure.aggregate == Aggregate::sum && value.type.kind == Kind::int32)
    value = node.phrases.say("operand", {value});
  if (measure.aggregate == Aggregate::min || measure.aggregate == Aggregate::max)
    value = node.phrases.as_ordered(value);
  const Field on_column = node.helper("pivot_key");
  const Field value_column = node.helper("pivot_value");
  inner.columns.insert(inner.columns.end(),
                       {node.named(pivot.on, on_column.name), node.named(value, value_column.name)});

  std::string function;
  append_in_case(name_of(measure.aggregate == Aggregate::none ? Aggregate::max : measure.aggregate), true, function);
  outer.from = inner.nested();
  outer.clauses = {
      fmt::format("PIVOT ({}({}) FOR {} IN ({})) p{}", function, node.phrases.name(value_column.name),
                  node.phrases.name(on_column.name), fmt::join(entries, ", "),
                  style == Dialect::Pivot::by_list ? fmt::format(" ({})", fmt::join(outer.columns, ", ")) : "")};
  return outer;
}

}  // namespace rowturn::sql
