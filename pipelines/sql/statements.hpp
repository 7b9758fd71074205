#pragma once

#include "pipelines/sql/translation.hpp"

namespace rowturn::sql {

/// A SELECT with the steps that it reads.
struct Query {
  std::vector<std::string> steps;
  Select select;
};

/// Makes `query` fail if one of `verdicts` has a message. `columns` are those that it reads from its FROM.
void add_verdicts(Query& query, const std::vector<std::string>& verdicts, const std::vector<std::string>& columns,
                  Names step_names, const Phrases& phrases);

/// The statements of a script. As in the engine, all reading sees the tables as they were before the run.
class Statements {
 public:
  explicit Statements(const Dialect& dialect) : dialect_(dialect) {}

  void add_select(const Query& query);
  void add_creation(std::string statement) { creations_.push_back(std::move(statement)); }
  /// Names are SQL already. `may_be_read` says that a source might see the table, if only through a view.
  void add_deletion(const std::string& table, bool may_be_read);
  void add_insert(const std::string& table, const std::vector<std::string>& columns, Query query, bool may_be_read);

  /// `names` are those that a temporary table must not hide.
  std::string text(Names names) const;

 private:
  struct Insert {
    std::string into;
    Query query;
    bool may_be_read;
  };

  bool needs_copies() const;
  std::string say(std::string_view word, std::string_view first, const Query& query) const;

  const Dialect& dialect_;
  std::vector<std::string> selects_;
  std::vector<std::string> creations_;
  std::vector<std::string> deletions_;
  std::vector<Insert> inserts_;
  bool deletes_what_may_be_read_ = false;
};

}  // namespace rowturn::sql
