// unpivot: one SELECT for each group, or the native UNPIVOT where it means the same.

#include <fmt/ranges.h>

#include "pipelines/sql/translation.hpp"

namespace rowturn::sql {
namespace {

class UnpivotWriter {
 public:
  UnpivotWriter(const described::Unpivot& unpivot, Translation& node)
      : plan_(unpivot.plan), node_(node), phrases_(node.phrases), first_new_(plan_.kept_first ? plan_.kept.size() : 0) {
    if (plan_.groups == 0) refuse("it has no columns to turn into rows");
    for (size_t group = 0; group < plan_.groups; ++group) {
      std::vector<Sql>& row = groups_.emplace_back();
      for (const NewColumn& column : plan_.columns)
        row.push_back(entry(column.entries[group], unpivot.specs[row.size()]));
      std::vector<Sql> kept;
      for (const Picked& picked : plan_.kept) kept.push_back(phrases_.column(node.input().columns[picked.column]));
      row.insert(plan_.kept_first ? row.begin() : row.end(), kept.begin(), kept.end());
    }
    // Only a kept column is the same in every group, and so can carry the order.
    std::vector<Sql> kept = groups_[0];
    std::fill_n(kept.begin() + static_cast<ptrdiff_t>(first_new_), plan_.columns.size(), Sql());
    order_ = node.carry_order(kept, carried_);
    if (!order_.empty()) order_.push_back({node.helper("group")});
  }

  Relation write() {
    const bool can_apply = phrases_.dialect.unpivot == Dialect::Unpivot::native_without_nulls;
    const std::optional<Roles> roles = native_roles();
    return {node_.add_step(roles       ? native_unpivot(*roles)
                           : can_apply ? cross_apply()
                                       : union_all()),
            node_.output, order_};
  }

 private:
  /// Output columns.
  struct Roles {
    size_t label;
    size_t value;
  };

  Sql entry(const std::optional<BoundValue>& value, const TypeSpec& spec) const {
    if (!value) return phrases_.literal(make_nulls(Type::null(), 1), spec.type);
    const Sql sql = node_.value(*value);
    const bool widens = spec == TypeSpec{spec.type} && common_type(sql.type, spec.type) == spec.type;
    return widens ? phrases_.widen(sql, spec.type) : node_.convert(sql, spec);
  }

  /// For `nulls: drop`, the condition on which a group gives a row; empty if it always does.
  std::string has_value(size_t group) const {
    std::vector<std::string> tests;
    bool has_values = false;
    for (size_t i = 0; i < plan_.columns.size() && plan_.drop_nulls; ++i) {
      const std::optional<BoundValue>& value = plan_.columns[i].entries[group];
      if (!plan_.columns[i].holds_values || (value && value->constant)) continue;
      has_values = true;
      if (value) tests.push_back(test("{0} IS NOT NULL", {groups_[group][first_new_ + i]}).text);
    }
    return has_values && tests.empty() ? "1 = 0" : fmt::to_string(fmt::join(tests, " OR "));
  }

  bool is_new(size_t column) const { return column - first_new_ < plan_.columns.size(); }
  std::string group_number(const Sql& number) const { return node_.named(number, order_.back().column.name); }

  std::string union_all() const {
    std::vector<std::string> branches;
    for (const std::vector<Sql>& row : groups_) {
      Select select{{}, node_.input().name};
      for (const Sql& value : row)
        select.columns.push_back(node_.named(value, node_.output[select.columns.size()].name));
      select.columns.insert(select.columns.end(), carried_.columns.begin(), carried_.columns.end());
      if (!order_.empty()) select.columns.push_back(group_number(integer(std::ssize(branches) + 1)));
      if (const std::string condition = has_value(branches.size()); !condition.empty())
        select.clauses = {"WHERE " + condition};
      branches.push_back(select.text());
    }
    return united(branches);
  }

  /// SQL Server's way to read the input once and keep the nulls.
  std::string cross_apply() {
    Select select{{}, node_.input().name};
    std::vector<std::string> names;
    for (const Field& field : node_.output) {
      const size_t column = select.columns.size();
      if (is_new(column)) names.push_back(phrases_.name(node_.helper("new_" + field.name).name));
      select.columns.push_back(node_.named(is_new(column) ? Sql{names.back()} : groups_[0][column], field.name));
    }
    select.columns.insert(select.columns.end(), carried_.columns.begin(), carried_.columns.end());
    if (!order_.empty()) select.columns.push_back(names.emplace_back(phrases_.name(order_.back().column.name)));
    if (plan_.drop_nulls) names.push_back(phrases_.name(node_.helper("has_value").name));
    std::vector<std::string> rows;
    for (const std::vector<Sql>& row : groups_) {
      std::vector<std::string> values;
      for (size_t i = 0; i < plan_.columns.size(); ++i) values.push_back(row[first_new_ + i].text);
      if (!order_.empty()) values.push_back(std::to_string(rows.size() + 1));
      if (const std::string condition = has_value(rows.size()); plan_.drop_nulls) {
        values.push_back(condition.empty() ? "1" : "CASE WHEN " + condition + " THEN 1 END");
      }
      rows.push_back(fmt::format("({})", fmt::join(values, ", ")));
    }
    select.clauses = {fmt::format("CROSS APPLY (VALUES{}) u ({})", listed(rows), fmt::join(names, ", "))};
    if (plan_.drop_nulls) select.clauses.push_back("WHERE " + names.back() + " = 1");
    return select.text();
  }

  /// UNPIVOT makes one column of values, and one of labels that are the names of the columns they came from.
  std::optional<Roles> native_roles() const {
    const Dialect::Unpivot style = phrases_.dialect.unpivot;
    if (style == Dialect::Unpivot::none || (style == Dialect::Unpivot::native_without_nulls && !plan_.drop_nulls))
      return std::nullopt;
    std::vector<size_t> labels;
    std::vector<size_t> values;
    for (size_t i = 0; i < plan_.columns.size(); ++i) {
      const NewColumn& column = plan_.columns[i];
      if (!column.alike) (column.holds_values ? values : labels).push_back(first_new_ + i);
    }
    if (labels.size() != 1 || values.size() != 1 || !node_.output[labels[0]].type.is_text()) return std::nullopt;
    Names names;
    for (const Field& field : node_.output) names.take(field.name);
    for (const OrderKey& key : order_) names.take(key.column.name);
    for (const std::vector<Sql>& row : groups_) {
      const std::optional<Constant>& label = row[labels[0]].constant;
      if (!label || has_nulls(label->column) || !is_fit_name(label->text) || names.fresh(label->text) != label->text ||
          row[values[0]].constant) {
        return std::nullopt;
      }
    }
    return Roles{labels[0], values[0]};
  }

  std::string native_unpivot(Roles roles) const {
    const Field& value = node_.output[roles.value];
    const std::string label = phrases_.name(node_.output[roles.label].name);
    Select inner{carried_.columns, node_.input().name};
    Select outer;
    for (const Field& field : node_.output) {
      const size_t column = outer.columns.size();
      if (column != roles.label && column != roles.value)
        inner.columns.push_back(node_.named(groups_[0][column], field.name));
      const Sql made = phrases_.column(field);
      outer.columns.push_back(node_.named(column == roles.label ? phrases_.as_exact(made) : made, field.name));
    }
    // The columns must have exactly one type, and in SQL Server one length. A cast to a sized text might cut.
    const auto& entries = plan_.columns[roles.value - first_new_].entries;
    const bool is_strict = phrases_.dialect.unpivot == Dialect::Unpivot::native_without_nulls;
    const bool differ =
        is_strict || std::ranges::any_of(entries, [&](const auto& entry) { return entry->field.type != value.type; });
    std::vector<std::string> names;
    std::string numbers;
    for (const std::vector<Sql>& row : groups_) {
      const std::string& name = row[roles.label].constant->text;
      Sql one = row[roles.value];
      if (value.type.is_text() ? is_strict : differ)
        one = phrases_.cast(one, value.type.is_text() ? Type() : value.type);
      inner.columns.push_back(node_.named(one, name));
      names.push_back(phrases_.name(name));
      numbers += fmt::format(" WHEN {} THEN {}", row[roles.label].text, names.size());
    }
    for (const OrderKey& key : order_) {
      if (node_.output.find_exactly(key.column.name)) continue;
      outer.columns.push_back(&key == &order_.back() ? group_number({"CASE " + label + numbers + " END"})
                                                     : phrases_.name(key.column.name));
    }
    outer.from = inner.nested();
    outer.clauses = {fmt::format("UNPIVOT {}({} FOR {} IN ({})) u", plan_.drop_nulls ? "" : "INCLUDE NULLS ",
                                 phrases_.name(value.name), label, fmt::join(names, ", "))};
    return outer.text();
  }

  const Unpivoting& plan_;
  Translation& node_;
  const Phrases& phrases_;
  size_t first_new_;
  std::vector<std::vector<Sql>> groups_;  ///< each a whole output row
  Select carried_;                        ///< the columns that only the order needs
  std::vector<OrderKey> order_;
};

}  // namespace

Relation translate(const described::Unpivot& unpivot, Translation& node) {
  return UnpivotWriter(unpivot, node).write();
}

}  // namespace rowturn::sql
