#include "components/formats/odbc/transaction.hpp"

#include <fmt/ranges.h>

#include <ranges>

namespace rowturn {

std::vector<PlannedSink> planned_sinks(Run& run) {
  std::vector<PlannedSink> sinks;
  for (const auto& [node, component] : run.components) {
    const auto* sink = dynamic_cast<const WritesTable*>(component);
    if (sink == nullptr) continue;
    blaming(node,
            [&] { sinks.emplace_back(node, sink->destination, Transaction::of(sink->destination.connection, run)); });
  }
  return sinks;
}

Transaction& Transaction::of(const ConnectionString& connection, Run& run) {
  std::vector<Transaction*> others;
  for (const auto& change : run.commit.changes()) {
    if (auto* open = dynamic_cast<Transaction*>(change.get())) others.push_back(open);
  }
  for (Transaction* open : others) {
    for (const ConnectionString& spelling : open->spellings_) {
      if (spelling.says_the_same_as(connection)) return *open;
    }
  }
  // Only the server can tell that two names or addresses are both its own.
  auto made = std::make_unique<Transaction>(connection, run);
  for (Transaction* open : others) {
    if (!open->can_stand_for(*made)) continue;
    open->spellings_.push_back(connection);
    return *open;
  }
  return run.commit.add(std::move(made));
}

bool Transaction::can_stand_for(const Transaction& other) const {
  const Connection::Session& session = connection().session();
  return !session.server.empty() && connection().shares_server_with(other.connection()) &&
         session.context == other.connection().session().context &&
         spellings_.front().session_setup() == other.spellings_.front().session_setup();
}

Transaction::Transaction(ConnectionString connection, Run& run) : run_(run), spellings_{std::move(connection)} {
  const Connection& session = connection_.emplace(spellings_.front(), run);
  explained("cannot start a transaction", [&] {
    try {
      session.execute(session.product().savepoint);
    } catch (const OdbcError&) {
      has_savepoints_ = false;
    }
    session.roll_back();
  });
}

Transaction::~Transaction() {
  postponed_.clear();   // they hold statements
  connection_.reset();  // its locks would hold up the drop
  for (const TableName& table : created_) {
    try {
      creator_->clean_up("DROP TABLE " + creator_->name(table));
    } catch (const std::exception& error) {
      creator_->run.log->error("the empty table {} is left behind: {}", table.shown(), error.what());
    }
  }
}

std::optional<SqlTable> Transaction::find(const TableName& table) const {
  // In some databases a statement that fails spoils the whole transaction.
  const Connection& session = connection();
  const auto if_possible = [&](std::string_view sql) { session.execute(has_savepoints_ ? sql : ""); };
  if_possible(session.product().savepoint);
  std::optional<SqlTable> found = find_table(session, table, [&] { if_possible(session.product().rollback); });
  if_possible(session.product().release);
  return found;
}

void Transaction::create(const TableName& table, const Schema& columns) {
  const Connection& session = connection();
  const char mark = session.quote_mark();
  const std::string sql = session.product().types.create_table(session.name(table), columns, mark, mark);
  if (session.number(SQL_TXN_CAPABLE) == SQL_TC_ALL && !session.product().creating_commits) return session.execute(sql);
  if (!creator_) creator_.emplace(spellings_.front(), run_);
  creator_->execute(sql);
  created_.push_back(table);
  creator_->commit();
}

const LoadOrder& Transaction::load_order() {
  if (load_order_) return *load_order_;
  auto order = std::make_unique<LoadOrder>();
  for (const PlannedSink& sink : planned_sinks(run_)) {
    if (&sink.transaction != this) continue;
    const auto add = [&] { order->add(sink.destination, find(sink.destination.table), connection()); };
    blaming(sink.node, [&] { explained(sink.destination.failure(), add); });
  }
  order->arrange();
  load_order_ = std::move(order);
  return *load_order_;
}

void Transaction::start_writing() {
  if (std::exchange(is_writing_, true)) return;
  for (const auto& step : before_writing_) step();

  std::vector<const LoadedTable*> emptied;
  for (const LoadedTable* table : load_order().parents_first() | std::views::reverse) {
    if (table->is_replaced && table->existed) emptied.push_back(table);
  }
  // Runs that lock in the same order do not deadlock.
  std::vector<const LoadedTable*> by_name = emptied;
  std::ranges::sort(by_name, {}, [](const LoadedTable* table) { return table->full_name.parts; });
  for (const LoadedTable* table : by_name) lock(table->name);
  for (const LoadedTable* table : emptied) {
    const std::string sql =
        fmt::format(fmt::runtime(connection().product().delete_all), connection().name(table->name));
    explained("cannot empty table " + table->name.shown(), [&] { connection().execute(sql); });
  }
}

void Transaction::lock(const TableName& table) const {
  const Connection& session = connection();
  if (session.product().lock.empty()) return;
  session.execute(session.product().savepoint);
  try {
    session.execute(fmt::format(fmt::runtime(session.product().lock), session.name(table)));
  } catch (const OdbcError& error) {
    // A foreign table cannot be locked, nor a view of tables that its owner may only read. DELETE may still work.
    if (error.state != "42809" && error.state != "42501") throw;
    session.execute(session.product().rollback);
    run_.log->warn("table {} is not locked against other writers: {}", table.shown(), error.what());
  }
  session.execute(session.product().release);
}

std::optional<Refusal> Transaction::attempt(const std::function<std::optional<Refusal>()>& step) const {
  const Connection& session = connection();
  if (!has_savepoints_) {
    if (const std::optional<Refusal> refusal = step()) fail("{}", refusal->message);
    return std::nullopt;
  }
  std::optional<Refusal> refusal;
  session.execute(session.product().savepoint);
  try {
    refusal = step();
  } catch (const OdbcError& error) {
    if (!error.is_fault_of_row(session.product())) throw;
    refusal = Refusal{fmt::format("the database refused the row: {}", error.what())};
  }
  if (refusal) {
    try {
      session.execute(session.product().rollback);
    } catch (const OdbcError&) {
      fail("the database ended the whole transaction: {}", refusal->message);
    }
  }
  session.execute(session.product().release);
  return refusal;
}

std::string Transaction::name() const {
  if (!load_order_) return "no table";
  std::vector<std::string> tables;
  for (const LoadedTable* table : load_order_->parents_first()) tables.push_back("table " + table->name.shown());
  return fmt::to_string(fmt::join(tables, ", "));
}

void Transaction::prepare() {
  for (const LoadedTable* table : load_order().parents_first()) {
    for (const auto& write : postponed_[table]) write();
  }
  explained("cannot commit " + name(), [&] { connection().execute(connection().product().before_commit); });
}

void Transaction::commit() {
  try {
    connection().commit();
  } catch (const OdbcError& error) {
    if (!error.is_lost_connection()) fail("cannot commit {}: {}", name(), error.what());
    created_.clear();
    fail("the connection was lost during the commit of {}, which took effect wholly or not at all: {}", name(),
         error.what());
  }
  created_.clear();
}

}  // namespace rowturn
