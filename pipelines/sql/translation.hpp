#pragma once

#include <set>

#include "components/formats/odbc/description.hpp"
#include "components/shared/grouping/description.hpp"
#include "components/shared/sql/description.hpp"
#include "components/transforms/join/join_plan.hpp"
#include "components/transforms/unpivot/description.hpp"
#include "core/convert/merged_columns.hpp"
#include "pipelines/sql/checks.hpp"
#include "pipelines/sql/expressions.hpp"
#include "pipelines/sql/layout.hpp"

namespace rowturn::sql {

using Nulls = described::SortKey::Nulls;

struct OrderKey {
  Field column;
  bool descending = false;
  Nulls nulls = Nulls::as_in_database;
};

/// A table, or a step of a WITH.
struct Relation {
  std::string name;  ///< as SQL
  Schema columns;
  /// SQL's rows have no order, so the engine's is kept here, in columns that need not be among `columns`.
  std::vector<OrderKey> order;
};

/// Hands out names that differ from all that are taken, even ignoring case.
class Names {
 public:
  void take(std::string_view name);
  /// Takes every word of a query.
  void take_words(std::string_view text);
  bool has(std::string_view name) const;
  std::string fresh(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

/// Whether every dialect takes this text, which was a value, as a name.
inline bool is_fit_name(std::string_view text) {
  return !text.empty() && text.size() <= 128 && text.find('"') == std::string_view::npos;
}

/// Which of some ordered rows count.
enum class Taken : uint8_t { first, last, all_not_null };

/// The column of a verdict.
constexpr std::string_view kFault = "fault";

/// One node on its way to SQL.
struct Translation {
  Phrases phrases;
  const Context& context;
  const Schema& output;
  Names& step_names;
  Names& column_names;
  std::vector<Relation> inputs;  ///< a reference is the last
  bool wants_order = false;      ///< something downstream depends on the order of the output

  std::vector<std::string> steps;
  std::vector<std::string> lifted_names;  ///< of steps that a query brought along
  std::vector<std::string> notes;         ///< for the comment at the top
  /// Queries of one column, with a message in some row if the statement must fail.
  std::vector<std::string> verdicts;
  /// The FROM clause that the checks of rows apply to, if it is not the first input.
  std::string checked_rows;

  const Relation& input() const { return inputs.front(); }
  Checks& checks() const { return *phrases.checks; }
  bool ignores(Code code) const { return checks().ignores(code); }
  void note(std::string text);

  /// A value of the first input, converted if there is a type.
  Sql value(const BoundValue& bound, const std::optional<TypeSpec>& as = {}) const;
  Sql convert(const Sql& sql, const TypeSpec& to) const;
  /// An entry of a select list.
  std::string named(const Sql& sql, std::string_view name) const;
  /// A column that only the SQL has.
  Field helper(const std::string& name) { return {column_names.fresh(name), {Kind::int64}}; }
  /// Adds a step, which is named after the node, and returns that name.
  std::string add_step(const std::string& body, std::string_view suffix = {}, std::string_view columns = {});
  /// `rows` with more columns, which are entries of a select list.
  Relation extend(Relation rows, std::vector<std::string> added, std::string_view suffix);

  std::string order_by(std::span<const OrderKey> order) const;
  /// `OVER (...)`.
  std::string window(const std::vector<Sql>& partition, std::span<const OrderKey> order) const;
  /// `ROW_NUMBER() OVER (...)`.
  Sql row_number(const std::vector<Sql>& partition, std::span<const OrderKey> order) const;
  /// Refuses rows that have no order, since `feature` needs one.
  static void require_order(const Relation& rows, std::string_view feature);
  /// The order of the first input in an output whose first columns are `values`. Adds what else it needs to `select`.
  std::vector<OrderKey> carry_order(const std::vector<Sql>& values, Select& select, std::string_view qualifier = {});

  /// Fails the statement if one of `conditions` holds for a row, or a group, of `rows`, which has no columns yet.
  void forbid(const std::vector<Sql>& conditions, std::string_view reason, Select rows);
  /// Fails the statement where `feature` would have to choose among rows of a partition that tie in the order and
  /// differ in `values`.
  void forbid_ties(std::string_view feature, const Relation& rows, const std::vector<Sql>& partition,
                   const std::vector<Sql>& values, Taken taken);
  /// All the verdicts, after the last check.
  std::vector<std::string> finish_checks() const;
};

/// A source that is no database, as a table of its name.
Relation stand_in(Translation& node);
Relation translate(const described::Scan& scan, Translation& node);
Relation translate(const described::Literals& literals, Translation& node);
Relation translate(const described::Projection& projection, Translation& node);
Relation translate(const described::Filter& filter, Translation& node);
Relation translate(const described::Sort& sort, Translation& node);
Relation translate(const JoinPlan& lookup, Translation& node);
Relation translate(const MergedColumns& merged, Translation& node);
Relation translate(const described::Grouping& grouping, Translation& node);
Relation translate(const described::Unpivot& unpivot, Translation& node);

/// Whether a grouping's values depend on the order of its input.
bool uses_order(const described::Grouping& grouping, const ErrorPolicy& policy);

}  // namespace rowturn::sql
