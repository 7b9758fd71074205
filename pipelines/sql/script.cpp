#include "pipelines/sql/script.hpp"

#include <fmt/ranges.h>

#include "core/text/unicode.hpp"
#include "pipelines/session.hpp"
#include "pipelines/sql/translation.hpp"

namespace rowturn::sql {
namespace {

const Description* description_of(const Flow::Node& node) {
  return node.op ? std::any_cast<Description>(&node.op->description) : nullptr;
}

template <class Kind>
const Kind* described_as(const Flow::Node& node) {
  return std::get_if<Kind>(description_of(node));
}

bool is_sink(const Flow::Node& node) { return node.plan.type.ends_with("_sink"); }

class Script {
 public:
  Script(const Flow& flow, const Dialect& dialect) : nodes_(flow.nodes()), states_(nodes_.size()), phrases_{dialect} {
    for (size_t index = 0; index < nodes_.size(); ++index) survey(index);
    for (size_t index = nodes_.size(); index-- > 0;) pass_on_needs(index);
    Problems problems;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      try {
        add_node(index);
      } catch (const PackageError& error) {
        problems.absorb(error, nodes_[index].plan.id);
      }
    }
    problems.raise();
  }

  std::string text() const {
    std::string script = fmt::format("-- Made by rowturn for {}.\n", phrases_.dialect.name);
    if (!phrases_.dialect.caveat.empty()) script += fmt::format("-- There, {}.\n", phrases_.dialect.caveat);
    if (!notes_.empty())
      script += fmt::format("-- Checks that the engine makes and this SQL does not:\n--   {}\n",
                            fmt::join(notes_, "\n--   "));
    std::string body = fmt::format("{};", fmt::join(statements_, ";\n\n"));
    if (changes_ > 0) {
      body = changes_ > 1 ? fmt::format(fmt::runtime(phrases_.dialect.word("transaction")), "\n\n" + body + "\n\n")
                          : fmt::format(fmt::runtime(phrases_.dialect.word("lone statement")), body);
    }
    std::ranges::replace(body, kBreak, '\n');
    return script + "\n" + before_transaction_ + body + "\n";
  }

 private:
  struct State {
    bool is_read = false;
    bool wants_order = false;
    Names tables;               ///< that it reads itself, or may
    std::set<size_t> upstream;  ///< with the node itself
    std::optional<Relation> rows;
    std::vector<std::string> steps;
  };

  /// Takes the names that a step or a helper column would hide.
  void survey(size_t index) {
    const Flow::Node& node = nodes_[index];
    for (const Field& field : node.schemas.empty() ? Schema() : node.schemas[0]) column_names_.take(field.name);
    const auto take = [&](auto names) {
      names(step_names_);
      names(states_[index].tables);
    };
    if (const auto* scan = described_as<described::Scan>(node)) {
      take([&](Names& names) { scan->table ? names.take(scan->table->parts.back()) : names.take_words(scan->query); });
      const auto is_bare = [](const Field& field) { return field.type.kind == Kind::undeclared; };
      phrases_.has_bare_numbers = phrases_.has_bare_numbers || std::ranges::any_of(scan->stored, is_bare);
      if (connection_.empty()) connection_ = scan->connection;
      reads_database_ = true;
    } else if (const auto* insert = described_as<described::Insert>(node)) {
      step_names_.take(insert->table.parts.back());
    } else if (node.plan.inputs.empty() && description_of(node) == nullptr) {
      take([&](Names& names) { names.take(node.plan.id); });
    }
  }

  bool is_printed(size_t index) const {
    return described_as<described::Insert>(nodes_[index]) == nullptr &&
           (is_sink(nodes_[index]) || !states_[index].is_read);
  }

  /// Order costs columns and sorts, so it is kept only where something depends on it.
  void pass_on_needs(size_t index) {
    const Flow::Node& node = nodes_[index];
    const bool wanted = states_[index].wants_order = states_[index].wants_order || is_printed(index);
    const auto* grouping = described_as<described::Grouping>(node);
    const auto* sort = described_as<described::Sort>(node);
    const auto* lookup = described_as<LookupPlan>(node);
    const auto need = [&](Port port, bool order) {
      states_[port.node].is_read = true;
      states_[port.node].wants_order = states_[port.node].wants_order || order;
    };
    const bool used =
        (grouping != nullptr && uses_order(*grouping, node.plan.policy)) || (sort != nullptr && sort->distinct);
    for (const Port& port : node.plan.inputs) need(port, wanted || used);
    if (node.plan.reference) need(*node.plan.reference, lookup != nullptr && lookup->first_wins);
  }

  void add_node(size_t index) {
    const Flow::Node& node = nodes_[index];
    State& state = states_[index];
    if (node.context.outputs_read.back()) refuse("its error output is read, and SQL has none");
    std::vector<Relation> inputs;
    state.upstream = {index};
    for (const Port& port : node.plan.ports_read()) {
      const State& earlier = states_[port.node];
      if (!earlier.rows) return;  // that node has been refused
      inputs.push_back(*earlier.rows);
      state.upstream.insert(earlier.upstream.begin(), earlier.upstream.end());
    }
    check_columns(node);
    Translation translation{phrases_,      node.context,      node.schemas[0],  step_names_,
                            column_names_, std::move(inputs), state.wants_order};
    translation.phrases.cuts_text = translation.ignores(Code::truncation);
    state.rows = rows_of(node, translation);
    state.steps = translation.steps;
    if (const auto* insert = described_as<described::Insert>(node)) add_insert(index, *insert, translation);
    if (is_printed(index)) add_select(index, translation);
    if (node.plan.policy.max_rows || node.plan.policy.max_percent) translation.note("max_errors: nothing is counted");
    for (const std::string& note : translation.notes)
      notes_.push_back(fmt::format("{}: {}", quote(node.plan.id), note));
  }

  void check_columns(const Flow::Node& node) const {
    if (node.schemas.empty() ||
        std::ranges::any_of(node.schemas[0], [](const Field& field) { return field.to_infer != nullptr; })) {
      refuse("its columns come from the data, and SQL must know them beforehand; list them, with their types");
    }
    if (node.schemas[0].size() == 0) refuse("it has no columns");
    Names names;
    for (const Field& field : node.schemas[0]) {
      if (phrases_.dialect.names_ignore_case && names.fresh(field.name) != field.name) {
        refuse("{} differs from another column only in case, which {} ignores", quote(field.name),
               phrases_.dialect.name);
      }
    }
  }

  Relation rows_of(const Flow::Node& node, Translation& translation) {
    const Description* description = description_of(node);
    if (description == nullptr && node.plan.inputs.empty()) {
      translation.note(fmt::format("a table of this name stands in for the {}, and must have its columns and types",
                                   node.plan.type));
      return {phrases_.name(node.plan.id), translation.output};
    }
    if (description == nullptr && is_sink(node)) return translation.input();
    if (description == nullptr) refuse("SQL has no counterpart to {}", node.plan.type);
    const auto visitor = [&]<class Kind>(const Kind& kind) {
      if constexpr (requires { kind.connection; }) {
        if (connection_.empty()) connection_ = kind.connection;
        if (kind.connection != connection_)
          refuse("connection: it differs from another node's, and a script runs in one database");
      }
      if constexpr (std::is_same_v<Kind, described::Insert>) {
        return translation.input();
      } else {
        return translate(kind, translation);
      }
    };
    return std::visit(visitor, *description);
  }

  /// Each statement reads its tables anew, where the engine would have read them before any change.
  std::string with_clause(size_t index) const {
    std::vector<std::string> steps;
    for (const size_t earlier : states_[index].upstream) {
      for (const std::string& table : changed_tables_) {
        if (states_[earlier].tables.has(table))
          refuse("table {} would be changed before node {} has read it", quote(table), quote(nodes_[earlier].plan.id));
      }
      steps.insert(steps.end(), states_[earlier].steps.begin(), states_[earlier].steps.end());
    }
    return steps.empty() ? "" : fmt::format("WITH {}\n", fmt::join(steps, ",\n"));
  }

  void add_select(size_t index, Translation& translation) {
    const Relation& rows = *states_[index].rows;
    Select select{{}, rows.name};
    for (const Field& field : rows.columns) select.columns.push_back(phrases_.name(field.name));
    if (rows.order.empty()) {
      translation.note("the rows come in any order");
    } else {
      select.clauses = {translation.order_by(rows.order)};
    }
    statements_.push_back(with_clause(index) + select.text());
  }

  void add_insert(size_t index, const described::Insert& insert, Translation& translation) {
    const Relation& rows = translation.input();
    const Dialect& dialect = phrases_.dialect;
    // A sink's database is asked only if a source has connected to it.
    const auto existing = reads_database_ ? insert.look_up() : std::nullopt;
    const TableName& table = existing ? existing->table : insert.table;
    const std::string name = table.sql(dialect.open, dialect.close);
    const auto [earlier, is_first] = replaced_.emplace(name, insert.replaces);
    if (earlier->second != insert.replaces)
      refuse("mode: another sink writes to table {} with the other mode", table.shown());
    if (!reads_database_) translation.note("the table must exist, with these very names");
    translation.note("rejected: a refused row fails the statement, and the database may round a value to fit");
    if (is_first && reads_database_ && !existing) {
      const std::string creation = dialect.types.create_table(name, rows.columns, dialect.open, dialect.close);
      if (dialect.creating_commits) {
        before_transaction_ += creation + ";\n\n";
      } else {
        statements_.push_back(creation);
        ++changes_;
      }
    } else if (is_first && insert.replaces) {
      translation.note("replace: the rows are deleted first, so no view that is read may rest on this table");
      statements_.push_back("DELETE FROM " + name);
      changed_tables_.push_back(table.parts.back());
      ++changes_;
    }

    Select select{{}, rows.name};
    std::vector<std::string> targets;
    for (const Field& field : rows.columns) {
      const Field& target = existing ? existing->targets[targets.size()] : field;
      Sql value = phrases_.column(field);
      // An INSERT converts among numbers and among moments, but not from text, nor to text as the engine does.
      if (field.type.is_text() && !target.type.is_text()) value = phrases_.convert(value, {target.type});
      if (!field.type.is_text() && target.type.kind == Kind::string) value = phrases_.as_text(value);
      select.columns.push_back(value.text);
      targets.push_back(phrases_.name(target.name));
    }
    const std::string into = fmt::format("INSERT INTO {} ({})\n", name, fmt::join(targets, ", "));
    statements_.push_back(fmt::format(fmt::runtime(dialect.word("insert")), into, with_clause(index), select.text()));
    changed_tables_.push_back(table.parts.back());
    ++changes_;
  }

  const std::deque<Flow::Node>& nodes_;
  std::vector<State> states_;
  Phrases phrases_;
  Names step_names_;
  Names column_names_;
  std::string connection_;
  bool reads_database_ = false;

  std::vector<std::string> notes_;
  std::string before_transaction_;
  std::vector<std::string> statements_;
  size_t changes_ = 0;  ///< among the statements
  std::vector<std::string> changed_tables_;
  std::map<std::string, bool> replaced_;  ///< by table
};

}  // namespace
}  // namespace rowturn::sql

namespace rowturn {

std::vector<std::string> sql_dialects() { return sql::Dialect::names(); }

std::string to_sql(const Package& package, std::string_view dialect, const RunOptions& options) {
  const sql::Dialect& chosen = sql::Dialect::called(dialect);
  Session session(package, options);
  const Flow& flow = session.bind(false);
  std::string script;
  session.guarded([&] { script = sql::Script(flow, chosen).text(); });
  return script;
}

}  // namespace rowturn
