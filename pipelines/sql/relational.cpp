// The nodes that SQL has a plain clause for.

#include <fmt/ranges.h>

#include <ranges>

#include "core/data/gather.hpp"
#include "pipelines/sql/queries.hpp"
#include "pipelines/sql/translation.hpp"

namespace rowturn::sql {
namespace {

/// The step that gives one of `values` for each output column.
Relation project(const std::vector<Sql>& values, Translation& node, std::vector<std::string> clauses = {}) {
  Select select{{}, node.input().name, std::move(clauses)};
  for (const Sql& value : values) select.columns.push_back(node.named(value, node.output[select.columns.size()].name));
  std::vector<OrderKey> order = node.carry_order(values, select);
  return {node.add_step(select.text()), node.output, std::move(order)};
}

std::vector<Sql> columns_of(const Schema& schema, const Phrases& phrases) {
  std::vector<Sql> columns;
  for (const Field& field : schema) columns.push_back(phrases.column(field));
  return columns;
}

std::vector<OrderKey> order_of(const std::vector<described::SortKey>& keys, const Schema& columns) {
  std::vector<OrderKey> order;
  for (const auto& key : keys) order.push_back({columns[key.column], key.descending, key.nulls});
  return order;
}

/// `stored` with each column as one of `values`.
Relation read_as(Relation stored, const std::vector<Sql>& values, Translation& node) {
  node.inputs = {std::move(stored)};
  const bool changes = !std::ranges::equal(values, columns_of(node.output, node.phrases), {}, &Sql::text, &Sql::text);
  return changes ? project(values, node) : Relation{node.input().name, node.output, node.input().order};
}

std::string add_query(const described::Scan& scan, Translation& node) {
  QueryStep query = as_step(scan, node.phrases);
  if (!query.own_steps.empty()) node.steps.push_back(std::move(query.own_steps));
  node.lifted_names = std::move(query.own_names);
  std::vector<std::string> names;
  for (const Field& field : scan.stored) names.push_back(node.phrases.name(field.name));
  return node.add_step(query.select, "_query", fmt::format(" ({})", fmt::join(names, ", ")));
}

}  // namespace

Relation stand_in(Translation& node) {
  std::vector<Sql> values = columns_of(node.output, node.phrases);
  for (Sql& value : values) value = node.phrases.as_exact(value);
  return read_as({node.phrases.name(node.context.node), node.output}, values, node);
}

Relation translate(const described::Scan& scan, Translation& node) {
  const Phrases& phrases = node.phrases;
  std::vector<Sql> values;
  for (const Field& field : scan.stored) {
    const Sql value = node.convert(phrases.column(field), scan.specs[values.size()]);
    values.push_back(value.type.kind == Kind::string ? phrases.as_exact(value) : value);
  }
  std::string name = scan.table ? scan.table->sql(phrases.dialect.open, phrases.dialect.close) : add_query(scan, node);
  return read_as({std::move(name), scan.stored, order_of(scan.order, scan.stored)}, values, node);
}

Relation translate(const described::Literals& literals, Translation& node) {
  const Phrases& phrases = node.phrases;
  std::vector<OrderKey> order;
  if (node.wants_order) order.push_back({node.helper("position")});
  std::vector<std::string> rows;
  for (size_t row = 0; row < std::max<size_t>(literals.texts.rows, 1); ++row) {
    std::vector<std::string> values;
    const auto add = [&](const Sql& value, const Field& field) {
      values.push_back(row == 0 ? node.named(value, field.name) : value.text);
    };
    for (const TypeSpec& spec : literals.specs) {
      const Column text =
          literals.texts.rows == 0 ? make_nulls({}, 1) : slice(literals.texts.columns[values.size()], row, 1);
      Faults faults;
      const Column value = convert(text, {}, spec, faults, {});
      if (!faults.empty()) refuse("rows[{}]: {}", row, std::move(faults).decisive().front().message);
      const Sql literal = phrases.literal(value, spec.type);
      add(row == 0 ? phrases.as_exact(literal) : literal, node.output[values.size()]);
    }
    for (const OrderKey& key : order) add(integer(static_cast<int64_t>(row) + 1), key.column);
    rows.push_back(phrases.say("row", {{fmt::to_string(fmt::join(values, ", "))}}).text);
  }
  if (literals.texts.rows == 0) rows[0] += " WHERE 1 = 0";
  return {node.add_step(united(rows)), node.output, std::move(order)};
}

Relation translate(const described::Projection& projection, Translation& node) {
  std::vector<Sql> values;
  for (const auto& item : projection.items) values.push_back(node.value(item.value, item.as));
  return project(values, node);
}

Relation translate(const described::Filter& filter, Translation& node) {
  return project(columns_of(node.output, node.phrases), node,
                 {"WHERE " + node.phrases.as_condition(node.value(filter.condition)).text});
}

Relation translate(const described::Sort& sort, Translation& node) {
  Relation rows = node.input();
  std::vector<OrderKey> order = order_of(sort.keys, rows.columns);
  const auto is_key = [&](const Field& field) {
    return std::ranges::any_of(order, [&](const OrderKey& key) { return key.column.name == field.name; });
  };
  if (!sort.distinct) {
    for (const OrderKey& earlier : rows.order) {
      if (!is_key(earlier.column)) order.push_back(earlier);
    }
    return {rows.name, node.output, std::move(order)};
  }
  Select select;
  for (const Field& field : node.output) select.columns.push_back(node.phrases.name(field.name));
  if (std::ranges::all_of(node.output, is_key)) {
    select.clauses = {"GROUP BY" + listed(select.columns)};
  } else {
    Translation::require_order(rows, "distinct");
    std::vector<Sql> keys;
    for (const OrderKey& key : order) keys.push_back(node.phrases.column(key.column));
    node.forbid_ties("distinct", rows, keys, columns_of(rows.columns, node.phrases), Taken::first);
    const Field rank = node.helper("rank");
    rows = node.extend(rows, {node.named(node.row_number(keys, rows.order), rank.name)}, "_ranked");
    select.clauses = {"WHERE " + node.phrases.name(rank.name) + " = 1"};
  }
  select.from = rows.name;
  return {node.add_step(select.text()), node.output, std::move(order)};
}

Relation translate(const JoinPlan& lookup, Translation& node) {
  const Phrases& phrases = node.phrases;
  const auto of = [&](const char* side, const Field& field) {
    return Sql{side + phrases.name(field.name), field.type.native()};
  };
  Relation reference = node.inputs.back();
  std::vector<std::string> matches;
  std::vector<Sql> keys;
  for (const JoinPlan::Key& key : lookup.keys) {
    keys.push_back(phrases.column(lookup.reference[key.reference]));
    matches.push_back(test("{0} = {1}", {phrases.widen(of("r.", lookup.reference[key.reference]), key.type),
                                         phrases.widen(of("i.", lookup.input[key.input]), key.type)})
                          .text);
  }
  // A row with a null in its key matches nothing, and so repeats nothing.
  const std::string has_key = none_null(keys).value_or(Sql()).text;
  if (lookup.first_wins) {
    constexpr std::string_view kFirstWins = R"("duplicates": "first")";
    Translation::require_order(reference, kFirstWins);
    std::vector<Sql> added;
    for (const Picked& picked : lookup.added) {
      const Sql value = phrases.column(lookup.reference[picked.column]);
      added.push_back(fill("CASE WHEN {0} THEN {1} END",
                           {{has_key}, value.type.is_text() ? phrases.as_text(value) : value}, value.type));
    }
    node.forbid_ties(kFirstWins, reference, keys, added, Taken::first);
    const Field rank = node.helper("rank");
    reference = node.extend(reference, {node.named(node.row_number(keys, reference.order), rank.name)}, "_ranked");
    matches.push_back(of("r.", rank).text + " = 1");
  } else {
    const auto names = keys | std::views::transform(&Sql::text) | std::ranges::to<std::vector>();
    node.forbid({test("COUNT(*) > 1", {})},
                R"(the reference repeats a key; to use the first, set "duplicates": "first")",
                {{}, reference.name, {"WHERE " + has_key, "GROUP BY" + listed(names)}});
  }
  node.checks().add_for_row(Code::no_match, test("{0} IS NULL", {of("r.", lookup.reference[lookup.keys[0].reference])}),
                            "the reference has no row for a key");

  std::vector<Sql> values;
  for (const Field& field : lookup.input) values.push_back(of("i.", field));
  for (const Picked& added : lookup.added) values.push_back(of("r.", lookup.reference[added.column]));
  Select select{
      {}, node.input().name + " i", {fmt::format("LEFT JOIN {} r ON {}", reference.name, fmt::join(matches, " AND "))}};
  node.checked_rows = select.from + kBreak + select.clauses[0];
  for (const Sql& value : values) {
    const std::string& name = node.output[select.columns.size()].name;
    select.columns.push_back(value.text.substr(2) == phrases.name(name) ? value.text : node.named(value, name));
  }
  std::vector<OrderKey> order = node.carry_order(values, select, "i.");
  return {node.add_step(select.text()), node.output, std::move(order)};
}

Relation translate(const MergedColumns& merged, Translation& node) {
  const Phrases& phrases = node.phrases;
  std::vector<OrderKey> order;
  if (node.wants_order && std::ranges::none_of(node.inputs, [](const Relation& rows) { return rows.order.empty(); })) {
    order = {{node.helper("input")}, {node.helper("position")}};
  }
  std::vector<std::string> branches;
  for (const Relation& rows : node.inputs) {
    Select select{{}, rows.name};
    for (const Field& field : node.output) {
      const auto at = merged.position(branches.size(), select.columns.size());
      select.columns.push_back(node.named(at ? phrases.widen(phrases.column(rows.columns[*at]), field.type)
                                             : phrases.literal(make_nulls(Type::null(), 1), field.type),
                                          field.name));
    }
    if (!order.empty()) {
      select.columns.push_back(node.named(integer(std::ssize(branches) + 1), order[0].column.name));
      select.columns.push_back(node.named(node.row_number({}, rows.order), order[1].column.name));
    }
    branches.push_back(select.text());
  }
  return {node.add_step(united(branches)), node.output, std::move(order)};
}

}  // namespace rowturn::sql
