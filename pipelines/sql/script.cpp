#include "pipelines/sql/script.hpp"

#include <fmt/ranges.h>
#include <typeindex>

#include "core/base/unicode.hpp"
#include "pipelines/run/session.hpp"
#include "pipelines/sql/connection_variables.hpp"
#include "pipelines/sql/statements.hpp"

namespace rowturn::sql {
namespace {

template <class Kind>
const Kind* described_as(const BoundNode& node) {
  return node.op ? std::any_cast<Kind>(&node.op->description) : nullptr;
}

using Translator = Relation (*)(const std::any& description, Translation& node);

template <class Kind>
std::pair<const std::type_index, Translator> translator_of() {
  return {typeid(Kind), [](const std::any& description, Translation& node) {
            return translate(std::any_cast<const Kind&>(description), node);
          }};
}

/// Null for an operator that has none.
Translator translator_for(const BoundNode& node) {
  static const std::map<std::type_index, Translator> kTranslators{
      translator_of<described::Scan>(),
      translator_of<described::Literals>(),
      translator_of<described::Projection>(),
      translator_of<described::Filter>(),
      translator_of<described::Sort>(),
      translator_of<described::Grouping>(),
      translator_of<described::Unpivot>(),
      translator_of<JoinPlan>(),
      translator_of<MergedColumns>(),
      {typeid(described::Insert), [](const std::any&, Translation& sink) { return sink.input(); }},
  };
  const auto found = node.op ? kTranslators.find(node.op->description.type()) : kTranslators.end();
  return found == kTranslators.end() ? nullptr : found->second;
}

bool is_sink(const BoundNode& node) { return node.declared.is_sink; }

/// An INSERT would convert by the database's rules, and without the engine's checks.
Sql fitted(const Field& field, const Type& target, const Translation& sink) {
  const Sql value = sink.phrases.column(field);
  // An undeclared target is a number without a scale, and a string without a size may be a UUID.
  const bool is_known = target.kind != Kind::undeclared && target.kind != Kind::other;
  const bool both_text = value.type.is_text() && target.kind == Kind::string && target.size == 0;
  return is_known && !both_text ? sink.convert(value, {target}) : value;
}

class Script {
 public:
  Script(const Flow& flow, const Dialect& dialect)
      : nodes_(flow.nodes()), states_(nodes_.size()), phrases_{dialect}, statements_(dialect) {
    for (size_t index = 0; index < nodes_.size(); ++index) survey(index);
    for (size_t index = nodes_.size(); index-- > 0;) pass_on_needs(index);
    Problems problems;
    for (size_t index = 0; index < nodes_.size(); ++index) {
      try {
        add_node(index);
      } catch (const PackageError& error) {
        problems.absorb(error, nodes_[index].declared.id);
      }
    }
    problems.raise();
  }

  std::string text() const {
    std::string script = fmt::format("-- Made by rowturn for {}.\n", phrases_.dialect.name);
    if (!phrases_.dialect.caveat.empty()) script += fmt::format("-- There, {}.\n", phrases_.dialect.caveat);
    for (const std::string& note : notes_) script += fmt::format("-- {}\n", note);
    return script + "\n" + statements_.text(step_names_);
  }

 private:
  struct State {
    bool is_read = false;
    bool wants_order = false;
    Names tables;               ///< that it reads itself, or may
    std::set<size_t> upstream;  ///< with the node itself
    std::optional<Relation> rows;
    std::vector<std::string> steps;
    std::vector<std::string> lifted_names;
    std::vector<std::string> verdicts;
  };

  /// Takes the names that a step or a helper column would hide.
  void survey(size_t index) {
    const BoundNode& node = nodes_[index];
    for (const Field& field : node.schemas.empty() ? Schema() : node.schemas[0]) column_names_.take(field.name);
    const auto take = [&](auto names) {
      names(step_names_);
      names(states_[index].tables);
    };
    if (const auto* scan = described_as<described::Scan>(node)) {
      take([&](Names& names) { scan->table ? names.take(scan->table->parts.back()) : names.take_words(scan->query); });
      const auto is_bare = [](const Field& field) { return field.type.kind == Kind::undeclared; };
      phrases_.has_bare_numbers = phrases_.has_bare_numbers || std::ranges::any_of(scan->stored, is_bare);
      const auto may_seem = [](const Field& field) { return field.type.kind == Kind::string && field.type.size == 0; };
      phrases_.has_seeming_texts = phrases_.has_seeming_texts || std::ranges::any_of(scan->stored, may_seem);
      if (connection_.empty()) connection_ = scan->connection;
      reads_database_ = true;
    } else if (const auto* insert = described_as<described::Insert>(node)) {
      step_names_.take(insert->table.parts.back());
    } else if (node.declared.inputs.empty() && translator_for(node) == nullptr) {
      take([&](Names& names) { names.take(node.declared.id); });
    }
  }

  bool is_printed(size_t index) const {
    return described_as<described::Insert>(nodes_[index]) == nullptr &&
           (is_sink(nodes_[index]) || !states_[index].is_read);
  }

  /// Order costs columns and sorts, so it is kept only where something depends on it.
  void pass_on_needs(size_t index) {
    const BoundNode& node = nodes_[index];
    const bool wanted = states_[index].wants_order = states_[index].wants_order || is_printed(index);
    const auto* grouping = described_as<described::Grouping>(node);
    const auto* sort = described_as<described::Sort>(node);
    const auto* lookup = described_as<JoinPlan>(node);
    const auto need = [&](Port port, bool order) {
      states_[port.node].is_read = true;
      states_[port.node].wants_order = states_[port.node].wants_order || order;
    };
    const bool used =
        (grouping != nullptr && uses_order(*grouping, node.declared.policy)) || (sort != nullptr && sort->distinct);
    for (const Port& port : node.declared.inputs) need(port, wanted || used);
    if (node.declared.reference) need(*node.declared.reference, lookup != nullptr && lookup->first_wins);
  }

  void add_node(size_t index) {
    const BoundNode& node = nodes_[index];
    State& state = states_[index];
    if (node.context.outputs_read.back()) refuse("its error output is read, and SQL has none");
    std::vector<Relation> inputs;
    state.upstream = {index};
    for (const Port& port : node.declared.ports_read()) {
      const State& earlier = states_[port.node];
      if (!earlier.rows) return;  // that node has been refused
      inputs.push_back(*earlier.rows);
      state.upstream.insert(earlier.upstream.begin(), earlier.upstream.end());
    }
    check_columns(node);
    Translation translation{phrases_,      node.context,      node.schemas[0],  step_names_,
                            column_names_, std::move(inputs), state.wants_order};
    const auto* insert = described_as<described::Insert>(node);
    Checks checks(node.declared.policy, insert != nullptr ? std::optional(Code::rejected) : std::nullopt);
    translation.phrases.checks = &checks;
    state.rows = rows_of(node, translation);
    state.steps = translation.steps;
    state.lifted_names = translation.lifted_names;
    if (insert != nullptr) {
      add_insert(index, *insert, translation);
    } else {
      state.verdicts = translation.finish_checks();
    }
    if (is_printed(index)) add_select(index, translation);
    for (const std::string& note : translation.notes)
      notes_.push_back(fmt::format("{}: {}", quote(node.declared.id), note));
  }

  void check_columns(const BoundNode& node) const {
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

  void use_connection(const std::string& connection) {
    if (connection_.empty()) connection_ = connection;
    if (connection != connection_)
      refuse("connection: it differs from another node's, and a script runs in one database");
  }

  Relation rows_of(const BoundNode& node, Translation& translation) {
    if (const auto* scan = described_as<described::Scan>(node)) use_connection(scan->connection);
    if (const auto* insert = described_as<described::Insert>(node)) use_connection(insert->connection);
    if (const auto* kind = described_as<described::Untranslatable>(node))
      refuse("{}: SQL has no counterpart to it", kind->option);
    const Translator translator = translator_for(node);
    if (translator == nullptr && node.declared.inputs.empty()) {
      translation.note(fmt::format("a table of this name stands in for the {}, and must have its columns and types",
                                   node.declared.type));
      return stand_in(translation);
    }
    if (translator == nullptr && is_sink(node)) return translation.input();
    if (translator == nullptr) refuse("SQL has no counterpart to {}", node.declared.type);
    return translator(node.op->description, translation);
  }

  /// A step that a query brought along would hide any table or step of its name.
  void check_lifted_names(const std::set<size_t>& together) const {
    for (const size_t owner : together) {
      for (const std::string& name : states_[owner].lifted_names) {
        for (const size_t other : together) {
          if (other == owner || !states_[other].tables.has(name)) continue;
          refuse("the WITH in the query of {} defines {}, and node {} uses that name too; rename it",
                 quote(nodes_[owner].declared.id), quote(name), quote(nodes_[other].declared.id));
        }
      }
    }
  }

  /// `select`, which reads the node's rows, with the steps and the checks of all that leads there.
  Query query_of(size_t index, Select select) const {
    const State& state = states_[index];
    check_lifted_names(state.upstream);
    Query query{{}, std::move(select)};
    std::vector<std::string> verdicts;
    for (const size_t earlier : state.upstream) {
      query.steps.append_range(states_[earlier].steps);
      verdicts.append_range(states_[earlier].verdicts);
    }
    std::vector<std::string> columns;
    for (const Field& field : state.rows->columns) columns.push_back(phrases_.name(field.name));
    for (const OrderKey& key : state.rows->order) {
      if (std::string name = phrases_.name(key.column.name); !std::ranges::contains(columns, name))
        columns.push_back(std::move(name));
    }
    add_verdicts(query, verdicts, columns, step_names_, phrases_);
    return query;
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
    statements_.add_select(query_of(index, std::move(select)));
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
    translation.note("the database may round a value to fit");
    if (translation.context.policy[Code::rejected] == Disposition::ignore)
      translation.note("rejected is not ignored: a refused row fails the statement");
    const bool may_be_read = existing || std::ranges::any_of(states_, [&](const State& each) {
                               return each.tables.has(table.parts.back());
                             });
    if (is_first && reads_database_ && !existing) {
      statements_.add_creation(dialect.types.create_table(name, rows.columns, dialect.open, dialect.close));
    } else if (is_first && insert.replaces) {
      statements_.add_deletion(name, may_be_read);
    }

    Select select{{}, rows.name};
    std::vector<std::string> targets;
    for (const Field& field : rows.columns) {
      const Field& target = existing ? existing->targets[targets.size()] : field;
      select.columns.push_back(translation.named(fitted(field, target.type, translation), field.name));
      targets.push_back(phrases_.name(target.name));
    }
    states_[index].verdicts = translation.finish_checks();
    statements_.add_insert(name, targets, query_of(index, std::move(select)), may_be_read);
  }

  const std::deque<BoundNode>& nodes_;
  std::vector<State> states_;
  Phrases phrases_;
  Names step_names_;
  Names column_names_;
  std::string connection_;
  bool reads_database_ = false;

  std::vector<std::string> notes_;
  Statements statements_;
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
  session.guarded([&] {
    sql::refuse_connection_variables(session.written());
    script = sql::Script(flow, chosen).text();
  });
  return script;
}

}  // namespace rowturn
