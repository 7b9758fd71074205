#include <re2/re2.h>

#include "components/components.hpp"
#include "components/transforms/unpivot/groups.hpp"

namespace rowturn {
namespace {

enum class Nulls : uint8_t { keep, drop };
std::span<const std::string_view> choices(Nulls) {
  static constexpr auto kNames = std::to_array<std::string_view>({"keep", "drop"});
  return kNames;
}

constexpr std::string_view kValueGroup = "_value";

/// The entry of the column of this name in `group`; the column is added if it is new.
std::optional<BoundValue>& entry_at(Unpivoting& plan, const std::string& name, size_t group, size_t from_column = 0) {
  auto column = std::ranges::find(plan.columns.begin() + static_cast<ptrdiff_t>(from_column), plan.columns.end(), name,
                                  &NewColumn::name);
  if (column == plan.columns.end()) column = plan.columns.insert(column, {name});
  plan.groups = std::max(plan.groups, group + 1);
  column->entries.resize(plan.groups);
  return column->entries[group];
}

BoundValue label(const Json& text, const Field& of_column) {
  BoundValue value = BoundValue::of_constant(text);
  value.fault_column = of_column.name;
  return value;
}

class Unpivot : public Component {
 public:
  void declare(Options& options) override {
    options.optional("columns", columns_, "The columns to turn into rows.");
    options.optional("name", name_, "The new column for their names.");
    options.optional("value", value_, "The new column for their values.");
    options.optional(
        "name_pattern", name_pattern_,
        "A regex whose named groups become columns in place of name. A group called _value names the value column.");
    options.optional("groups", groups_, "One object for each output row, from output column to value.");
    options.optional("statement", statement_,
                     "The groups in Tamr's syntax: UNPIVOT (Name, 'Age' AS Feature, Age AS Value), (...).");
    options.optional("keep", keep_,
                     "Columns that every output row repeats. Unset, those that the node neither reads nor replaces.");
    options.optional("nulls", nulls_, "With drop, no row is made whose values are all null.");
    options.optional("types", types_, "New column to type, converting each cell.");
  }

  void check() const override {
    if ((columns_ ? 1 : 0) + (groups_ ? 1 : 0) + (statement_ ? 1 : 0) != 1)
      refuse("give one of {}, {} and {}", Setting{"columns"}, Setting{"groups"}, Setting{"statement"});
    if (name_pattern_ && !columns_) refuse("name_pattern: it goes with {}", Setting{"columns"});
    if (name_pattern_ && name_pattern_->regex->NamedCapturingGroups().empty())
      refuse("name_pattern: it needs a named group, as in (?P<year>\\d+)");
    if (groups_ && groups_->empty()) refuse("groups: give at least one");
    if (statement_) for_option("statement", [&] { return parse_statement(*statement_); });
  }

  RowScope row_scope() const override { return RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const Schema& input = binding.input();
    Unpivoting plan{.kept_first = columns_.has_value(), .drop_nulls = nulls_ == Nulls::drop};
    if (columns_) {
      binding.attempt("columns", [&] { plan_columns(columns_->pick(input), input, plan); });
    } else {
      plan_groups(groups_ ? *groups_ : parse_statement(statement_.value_or("")), plan, binding);
    }
    for (NewColumn& column : plan.columns) column.entries.resize(plan.groups);
    binding.attempt("keep",
                    [&] { plan.kept = keep_ ? keep_->pick(input) : all_but(input, read_or_replaced(plan, input)); });
    return binding.empty() ? make_unpivoter(std::move(plan), types_, binding) : nullptr;
  }

 private:
  void plan_columns(const std::vector<Picked>& picked, const Schema& input, Unpivoting& plan) const {
    std::map<int, std::string> parts =
        name_pattern_ ? name_pattern_->regex->CapturingGroupNames() : std::map<int, std::string>{{0, name_}};
    const auto naming = std::ranges::find(parts, kValueGroup, &std::pair<const int, std::string>::second);
    const int value_part = naming == parts.end() ? -1 : naming->first;
    parts.erase(value_part);
    for (const auto& [number, name] : parts) plan.columns.push_back({name});
    if (value_part < 0) plan.columns.push_back({value_});

    std::map<Json, size_t> group_of_labels;
    for (const Picked& column : picked) {
      const Json pieces = split_name(column.name);
      Json labels = Json::array();
      for (const auto& [number, name] : parts) labels.push_back(pieces[number]);
      const size_t group = value_part < 0 ? plan.groups : group_of_labels.emplace(labels, plan.groups).first->second;
      for (const auto& [number, name] : parts)
        entry_at(plan, name, group) = label(pieces[number], input[column.column]);
      const std::string target = value_part < 0                 ? value_
                                 : pieces[value_part].is_null() ? ""
                                                                : scalar_text(pieces[value_part]);
      if (target.empty()) refuse("name_pattern gives {} an empty {}", quote(column.name), kValueGroup);
      std::optional<BoundValue>& entry = entry_at(plan, target, group, parts.size());
      if (entry) refuse("name_pattern sends both {} and {} to one cell", quote(entry->field.name), quote(column.name));
      entry = BoundValue::of_column(input, column.column, column.name);
    }
    for (size_t i = 0; i < plan.columns.size(); ++i) {
      NewColumn& column = plan.columns[i];
      column.holds_values = i >= parts.size();
      if (column.name.empty() || std::ranges::count(plan.columns, column.name, &NewColumn::name) > 1) {
        refuse("the new columns need different names, and one is {}; see {}, {} and {}", quote(column.name),
               Setting{"name"}, Setting{"value"}, Setting{"name_pattern"});
      }
    }
  }

  /// The name, and then what each of the pattern's groups matched.
  Json split_name(const std::string& name) const {
    if (!name_pattern_) return Json::array({name});
    const RE2& regex = *name_pattern_->regex;
    std::vector<absl::string_view> matched(regex.NumberOfCapturingGroups() + 1);
    if (!regex.Match(name, 0, name.size(), RE2::UNANCHORED, matched.data(), static_cast<int>(matched.size()))) {
      refuse("{} does not match name_pattern", quote(name));
    }
    Json pieces = Json::array();
    for (const absl::string_view piece : matched)
      pieces.push_back(piece.data() == nullptr ? Json() : Json(std::string(piece)));
    return pieces;
  }

  void plan_groups(const std::vector<Group>& groups, Unpivoting& plan, Binding& binding) const {
    plan.groups = groups.size();
    for (size_t group = 0; group < groups.size(); ++group) {
      for (const auto& entry : groups[group]) {
        binding.attempt(groups_ ? fmt::format("groups[{}].{}", group, entry.first) : "statement", [&] {
          if (entry.first.empty()) refuse("a column needs a name");
          entry_at(plan, entry.first, group) = entry.second.bind(binding.input(), binding.context.run);
        });
      }
    }
    for (NewColumn& column : plan.columns) {
      const auto like_the_first = [&first = column.entries[0]](const std::optional<BoundValue>& entry) {
        return entry && first && !entry->constant && entry->reads == first->reads &&
               entry->can_fail() == first->can_fail() && (!entry->can_fail() || entry->field.name == first->field.name);
      };
      column.alike = plan.groups > 1 && std::ranges::all_of(column.entries, like_the_first);
      column.holds_values = !column.alike && std::ranges::any_of(column.entries, [](const auto& entry) {
        return entry && !entry->constant;
      });
    }
  }

  std::vector<size_t> read_or_replaced(const Unpivoting& plan, const Schema& input) const {
    std::vector<size_t> columns;
    for (const NewColumn& column : plan.columns) {
      if (const auto replaced = input.find_exactly(column.name); replaced && !columns_) columns.push_back(*replaced);
      for (const auto& entry : column.entries) {
        if (entry) columns.insert(columns.end(), entry->reads.begin(), entry->reads.end());
      }
    }
    return columns;
  }

  std::optional<Selector> columns_;
  std::string name_ = "name";
  std::string value_ = "value";
  std::optional<Pattern> name_pattern_;
  std::optional<std::vector<Group>> groups_;
  std::optional<std::string> statement_;
  std::optional<Selector> keep_;
  Nulls nulls_ = Nulls::keep;
  Types types_;
};

}  // namespace

void add_unpivot(Registry& registry) {
  registry.add<Unpivot>("unpivot", Inputs::one, "Wide to long: each row becomes several.");
}

}  // namespace rowturn
