#include "pipelines/sql/statements.hpp"

#include <fmt/ranges.h>

namespace rowturn::sql {
namespace {

std::string with_clause(const Query& query) {
  return query.steps.empty() ? "" : fmt::format("WITH {}\n", fmt::join(query.steps, ",\n"));
}

std::string in_turn(const std::vector<std::string>& statements) {
  std::string text;
  for (const std::string& statement : statements) text += statement + ";\n\n";
  return text;
}

}  // namespace

// A database may skip any work that cannot change the result. It cannot skip a branch that might add a row.
void add_verdicts(Query& query, const std::vector<std::string>& verdicts, const std::vector<std::string>& columns,
                  Names step_names, const Phrases& phrases) {
  if (verdicts.empty()) return;
  const std::string faults = phrases.name(step_names.fresh("faults"));
  const std::string checked = phrases.name(step_names.fresh("checked"));
  const std::string fault = phrases.name(kFault);
  // The aggregate keeps a planner from evaluating the failure on a constant message.
  Select failure{{},
                 fmt::format("(SELECT MIN({0}) AS {0} FROM {1}) t", fault, faults),
                 {"WHERE " + phrases.say("fail", {{"t." + fault}}).text}};
  for (const std::string& column : columns) failure.columns.push_back("NULL AS " + column);
  const Select rows{columns, std::exchange(query.select.from, checked)};
  query.steps.push_back(step(faults, united(verdicts)));
  query.steps.push_back(step(checked, united({failure.text(), rows.text()})));
}

void Statements::add_select(const Query& query) { selects_.push_back(with_clause(query) + query.select.text()); }

void Statements::add_deletion(const std::string& table, bool may_be_read) {
  // A child is filled after its parent, and so emptied before it.
  deletions_.insert(deletions_.begin(), "DELETE FROM " + table);
  deletes_what_may_be_read_ = deletes_what_may_be_read_ || may_be_read;
}

void Statements::add_insert(const std::string& table, const std::vector<std::string>& columns, Query query,
                            bool may_be_read) {
  inserts_.push_back(
      {fmt::format("INSERT INTO {} ({})\n", table, fmt::join(columns, ", ")), std::move(query), may_be_read});
}

bool Statements::needs_copies() const {
  return deletes_what_may_be_read_ ||
         (!inserts_.empty() && std::any_of(inserts_.begin(), inserts_.end() - 1, std::mem_fn(&Insert::may_be_read)));
}

std::string Statements::say(std::string_view word, std::string_view first, const Query& query) const {
  return fmt::format(fmt::runtime(dialect_.word(word)), first, with_clause(query), query.select.text());
}

std::string Statements::text(Names names) const {
  std::vector<std::string> before = creations_;
  std::vector<std::string> changes = deletions_;
  std::vector<std::string> after;
  for (const Insert& insert : inserts_) {
    if (!needs_copies()) {
      changes.push_back(say("insert", insert.into, insert.query));
      continue;
    }
    const std::string name = fmt::format(fmt::runtime(dialect_.word("temporary name")), names.fresh("rowturn_rows"));
    const std::string copy = enclose(name, dialect_.open, dialect_.close);
    before.push_back(say("temporary table", copy, insert.query));
    changes.push_back(insert.into + "SELECT * FROM " + copy);
    after.push_back("DROP TABLE " + copy);
  }
  if (!dialect_.creating_commits) {
    changes.insert_range(changes.begin(), std::exchange(before, {}));
    changes.append_range(std::exchange(after, {}));
  }
  std::string script = in_turn(selects_) + in_turn(before);
  if (changes.size() == 1) {
    script += fmt::format(fmt::runtime(dialect_.word("lone statement")), changes[0] + ";") + "\n\n";
  } else if (!changes.empty()) {
    script += fmt::format(fmt::runtime(dialect_.word("transaction")), "\n\n" + in_turn(changes)) + "\n\n";
  }
  script += in_turn(after);
  if (!script.empty()) script.pop_back();
  std::ranges::replace(script, kBreak, '\n');
  return script;
}

}  // namespace rowturn::sql
