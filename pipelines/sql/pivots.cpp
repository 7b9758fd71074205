// pivot, denormalize and aggregate: one GROUP BY with a CASE in each cell, or the native PIVOT where it means the same.

#include "pipelines/sql/native_pivot.hpp"

namespace rowturn::sql {
namespace {

using described::Grouping;

bool picks_by_order(Aggregate aggregate) { return aggregate == Aggregate::first || aggregate == Aggregate::last; }
bool joins_texts(Aggregate aggregate) {
  return aggregate == Aggregate::group_concat || aggregate == Aggregate::concat_distinct;
}

Sql only_where(const std::vector<Sql>& conditions, const Sql& value) {
  return conditions.empty() ? value : fill("CASE WHEN {0} THEN {1} END", {all_of(conditions), value}, value.type);
}

class GroupingWriter {
 public:
  GroupingWriter(const Grouping& grouping, Translation& node)
      : plan_(grouping), node_(node), phrases_(node.phrases), rows_(node.input()) {
    if (plan_.by_runs) refuse(R"(input: "runs" depends on which rows stand together, and SQL cannot tell)");
    if (plan_.checks_order)
      node.note(R"("input": "sorted" is not checked: a key that comes back joins its earlier rows)");
    for (const BoundValue& value : plan_.on) on_.push_back(phrases_.as_value(node.value(value)));
    std::set<size_t> slots;
    for (const Grouping::Cell& cell : plan_.cells) {
      slots.insert(cell.slot);
      slots_of_measure_[cell.measure].insert(cell.slot);
      if (plan_.measures[cell.measure].aggregate == Aggregate::none)
        (node.ignores(Code::duplicate_key) ? first_only_ : once_only_).insert(cell.slot);
    }
    if (!on_.empty())
      node.checks().add_for_row(Code::unmatched_key, none_of(reaching(slots)), "no column takes the key of a row");
    for (const auto& measure : plan_.measures) {
      const auto value = [&] { return phrases_.as_value(node.value(measure.value, measure.as)); };
      values_.push_back(on_.empty() ? value() : node.checks().within(reaches_measure(values_.size()), value));
    }
    prepare_rows();
  }

  Relation write() {
    const std::optional<Select> native = as_native();
    Relation sets{node_.add_step(native ? native->text() : group_by().text()), node_.output, order_};
    forbid_duplicates();
    forbid_large_sums(sets);
    return sets;
  }

 private:
  const Field& field_of_cell(size_t cell) const { return node_.output[keys_.size() + plan_.passed.size() + cell]; }

  /// Gives each computed key a column, since dialects disagree on grouping by expressions, and numbers the rows if
  /// their order matters.
  void prepare_rows() {
    std::vector<std::string> added;
    for (const BoundValue& key : plan_.keys) {
      Sql& value = keys_.emplace_back(node_.value(key));
      if (!key.constant && !key.can_fail()) continue;
      const Field column{node_.helper("key").name, value.type};
      added.push_back(node_.named(value, column.name));
      value = phrases_.column(column);
    }
    if (node_.wants_order && !keys_.empty() && !rows_.order.empty()) order_sets();
    if (!rows_.order.empty() && (set_position_ || uses_order(plan_, node_.context.policy))) {
      position_ = node_.helper("position");
      added.push_back(node_.named(node_.row_number({}, rows_.order), position_.name));
    }
    rows_ = node_.extend(rows_, std::move(added), "_rows");
  }

  /// Sets come in the order of their first rows. If the rows are ordered by the keys, that needs no numbering.
  void order_sets() {
    std::set<size_t> covered;
    for (OrderKey key : rows_.order) {
      const size_t index = std::ranges::find(keys_, phrases_.name(key.column.name), &Sql::text) - keys_.begin();
      if (index == keys_.size()) break;
      covered.insert(index);
      key.column.name = node_.output[index].name;
      order_.push_back(std::move(key));
    }
    if (covered.size() == keys_.size() || order_.size() == rows_.order.size()) return;
    set_position_ = node_.helper("first_position");
    order_ = {{*set_position_}};
  }

  Select by_set() const {
    std::vector<std::string> keys;
    for (const Sql& key : keys_) keys.push_back(key.text);
    Select sets{{}, rows_.name};
    if (!keys.empty()) sets.clauses = {"GROUP BY" + listed(keys)};
    return sets;
  }

  void forbid_duplicates() {
    std::vector<Sql> repeats;
    for (const size_t slot : once_only_)
      repeats.push_back(test("COUNT({0}) > 1", {only_where(conditions_for(slot), integer(1))}));
    node_.forbid(repeats, R"(duplicate_key: two rows have the same cell; an "aggregate" would combine them)", by_set());
  }

  /// Some databases have wider integers, and none computes a column that is not used.
  void forbid_large_sums(const Relation& sets) {
    std::vector<Sql> overflows;
    for (size_t cell = 0; cell < plan_.cells.size(); ++cell) {
      const size_t measure = plan_.cells[cell].measure;
      if (plan_.measures[measure].aggregate != Aggregate::sum || values_[measure].type.kind != Kind::int64) continue;
      overflows.push_back(test("{0} NOT BETWEEN {1} AND {2}",
                               {phrases_.column(field_of_cell(cell)), integer(INT64_MIN), integer(INT64_MAX)}));
    }
    node_.forbid(overflows, "overflow: a sum does not fit int64", {{}, sets.name});
  }

  /// The engine takes rows that tie as they came, and SQL's have no such order.
  void forbid_deciding_ties(size_t measure) {
    const Aggregate aggregate = plan_.measures[measure].aggregate;
    const std::set<size_t>& slots = slots_of_measure_[measure];
    std::vector<Sql> partition = keys_;
    partition.append_range(on_);
    std::set<size_t> dropping;
    std::ranges::set_intersection(slots, first_only_, std::inserter(dropping, dropping.end()));
    const auto forbid = [&](std::string_view feature, const std::set<size_t>& within, Taken taken) {
      const Sql value = on_.empty() ? values_[measure] : only_where({any_of(reaching(within))}, values_[measure]);
      node_.forbid_ties(feature, rows_, partition, {value}, taken);
    };
    if (!dropping.empty()) forbid("ignoring duplicate_key", dropping, Taken::first);
    if (dropping == slots) return;
    if (joins_texts(aggregate)) forbid(name_of(aggregate), slots, Taken::all_not_null);
    if (picks_by_order(aggregate))
      forbid(name_of(aggregate), slots, aggregate == Aggregate::last ? Taken::last : Taken::first);
  }

  /// The condition that a row is the first, or the last, of those in its set that agree on `also`.
  Sql is_first(std::string_view feature, const std::vector<Sql>& also, bool last = false) {
    Translation::require_order(rows_, feature);
    std::vector<Sql> partition = keys_;
    partition.insert(partition.end(), also.begin(), also.end());
    const Sql rank = node_.row_number(partition, std::array{OrderKey{position_, last}});
    auto [known, added] = rank_names_.try_emplace(rank.text);
    if (added) ranks_.push_back(node_.named(rank, known->second = node_.helper("rank").name));
    return test("{0} = 1", {{phrases_.name(known->second)}});
  }

  std::vector<Sql> conditions_for(size_t slot) const {
    std::vector<Sql> conditions;
    for (const Sql& on : on_) {
      const Column& key = plan_.slots[slot][conditions.size()];
      conditions.push_back(has_nulls(key)
                               ? test("{0} IS NULL", {on})
                               : test("{0} = {1}", {on.type.is_text() ? phrases_.as_text(on) : on,
                                                    phrases_.literal(key, plan_.on[conditions.size()].field.type)}));
    }
    return conditions;
  }

  /// For each slot, the condition that a row goes there.
  std::vector<Sql> reaching(const std::set<size_t>& slots) const {
    std::vector<Sql> conditions;
    for (const size_t slot : slots) conditions.push_back(all_of(conditions_for(slot)));
    return conditions;
  }
  Sql reaches_measure(size_t measure) { return any_of(reaching(slots_of_measure_[measure])); }

  Sql extreme(bool largest, const Sql& value) const {
    if (value.type.kind == Kind::boolean) return phrases_.say(largest ? "max of bool" : "min of bool", {value});
    return fill(largest ? "MAX({0})" : "MIN({0})", {value});
  }

  Sql aggregated(Aggregate aggregate, const Sql& value) {
    const Type real{Kind::float64};
    switch (aggregate) {
      case Aggregate::none:
      case Aggregate::first:
      case Aggregate::last: return extreme(true, value);
      case Aggregate::min:
      case Aggregate::max: return extreme(aggregate == Aggregate::max, phrases_.as_ordered(value));
      case Aggregate::sum:
        return value.type.is_integer() ? phrases_.say("integer sum", {value}) : fill("SUM({0})", {value});
      case Aggregate::avg: return fill("AVG({0})", {phrases_.widen(value, real)});
      case Aggregate::count: return fill("COUNT({0})", {value});
      case Aggregate::count_distinct: return fill("COUNT(DISTINCT {0})", {value});
      case Aggregate::selectivity:
        return fill("{0} * COUNT(DISTINCT {1}) / NULLIF(COUNT({1}), 0)", {phrases_.literal("100", real), value});
      case Aggregate::group_concat:
      case Aggregate::concat_distinct:
        Translation::require_order(rows_, name_of(aggregate));
        return phrases_.say("group_concat", {phrases_.as_text(value), phrases_.column(position_)});
      default: return phrases_.say(name_of(aggregate), {phrases_.widen(value, real)});
    }
  }

  Sql cell_value(size_t index) {
    const Grouping::Cell& cell = plan_.cells[index];
    const Grouping::Measure& measure = plan_.measures[cell.measure];
    const Sql& value = values_[cell.measure];
    const std::vector<Sql> reaches = conditions_for(cell.slot);
    std::vector<Sql> conditions = reaches;
    if (first_only_.contains(cell.slot)) {
      conditions.push_back(is_first("ignoring duplicate_key", on_));
    } else if (picks_by_order(measure.aggregate)) {
      conditions.push_back(is_first(name_of(measure.aggregate), on_, measure.aggregate == Aggregate::last));
    } else if (measure.aggregate == Aggregate::concat_distinct) {
      conditions.push_back(is_first(name_of(measure.aggregate), {only_where(reaches, value)}));
    }
    Sql result = aggregated(measure.aggregate, only_where(conditions, value));
    if (!measure.fill || reaches.empty()) return result;
    const Type& type = field_of_cell(index).type;
    return fill("CASE WHEN COUNT({0}) = 0 THEN {1} ELSE {2} END",
                {only_where(reaches, integer(1)), phrases_.literal(measure.fill, type), result});
  }

  Select group_by() {
    Select select = by_set();
    const auto add = [&](const Sql& value) {
      select.columns.push_back(node_.named(value, node_.output[select.columns.size()].name));
    };
    for (const Sql& key : keys_) add(key);
    std::vector<Sql> passed;
    for (const BoundValue& bound : plan_.passed) {
      const Sql& value = passed.emplace_back(phrases_.as_value(node_.value(bound)));
      add(extreme(false, rows_.order.empty() ? value : only_where({is_first("pass", {})}, value)));
    }
    if (!passed.empty()) node_.forbid_ties("pass", rows_, keys_, passed, Taken::first);
    for (size_t cell = 0; cell < plan_.cells.size(); ++cell) add(cell_value(cell));
    if (set_position_)
      select.columns.push_back(node_.named(extreme(false, phrases_.column(position_)), set_position_->name));
    for (size_t measure = 0; measure < values_.size(); ++measure) forbid_deciding_ties(measure);
    if (!first_only_.empty()) {
      const Sql is_later = test("NOT {0}", {is_first("ignoring duplicate_key", on_)});
      node_.checks().add_for_row(Code::duplicate_key, test("{0} AND {1}", {is_later, any_of(reaching(first_only_))}),
                                 {});
    }
    node_.checked_rows = select.from = node_.extend(rows_, ranks_, "_ranked").name;
    // Without keys, SQL makes a row even of none. So does `aggregate`, but not a pivot.
    if (keys_.empty() && !on_.empty()) select.clauses = {"HAVING COUNT(*) > 0"};
    return select;
  }

  /// PIVOT takes one value and one pivot key, and knows nothing of order.
  std::optional<Select> as_native() const {
    const bool is_simple = plan_.measures.size() == 1 && on_.size() == 1 && !keys_.empty() && plan_.passed.empty() &&
                           !set_position_ && first_only_.empty();
    if (!is_simple) return std::nullopt;
    return native_pivot({plan_, rows_.name, keys_, on_[0], values_[0]}, node_);
  }

  const Grouping& plan_;
  Translation& node_;
  const Phrases& phrases_;
  Relation rows_;
  std::vector<Sql> keys_;
  std::vector<Sql> on_;
  std::vector<Sql> values_;      ///< for each measure
  std::set<size_t> first_only_;  ///< the slots that drop every row but their first
  std::set<size_t> once_only_;   ///< those for which a second row is a failure
  std::map<size_t, std::set<size_t>> slots_of_measure_;
  Field position_;
  std::optional<Field> set_position_;
  std::vector<OrderKey> order_;
  std::vector<std::string> ranks_;
  std::map<std::string, std::string> rank_names_;
};

}  // namespace

bool uses_order(const Grouping& grouping, const ErrorPolicy& policy) {
  return !grouping.passed.empty() || std::ranges::any_of(grouping.measures, [&](const Grouping::Measure& measure) {
    return picks_by_order(measure.aggregate) || joins_texts(measure.aggregate) ||
           (measure.aggregate == Aggregate::none && policy[Code::duplicate_key] == Disposition::ignore);
  });
}

Relation translate(const Grouping& grouping, Translation& node) { return GroupingWriter(grouping, node).write(); }

}  // namespace rowturn::sql
