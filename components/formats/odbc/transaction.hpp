#pragma once

#include <mutex>

#include "components/formats/odbc/load_order.hpp"

namespace rowturn {

/// Why some rows did not go in.
struct Refusal {
  std::string message;
  std::string column;  ///< empty if none is at fault
};

/// All that one run writes to one database as one user.
class Transaction : public StagedOutput {
 public:
  /// The run's transaction for this connection, however that is spelt. It is opened if it is the first.
  static Transaction& of(const ConnectionString& connection, Run& run);

  Transaction(ConnectionString connection, Run& run);
  ~Transaction() override;

  const Connection& connection() const { return *connection_; }
  /// Held by the sink that is using the connection while rows flow.
  std::mutex turn;

  std::optional<SqlTable> find(const TableName& table) const;
  void create(const TableName& table, const Schema& columns);

  /// The tables of all the sinks that use it.
  const LoadOrder& load_order();
  /// Has `step` called before the first change.
  void before_writing(std::function<void()> step) { before_writing_.push_back(std::move(step)); }
  /// The first call locks and empties every table that is replaced.
  void start_writing();
  /// Has `write` called before the commit, when the table's parents are whole.
  void postpone(const LoadedTable& table, std::function<void()> write) {
    postponed_[&table].push_back(std::move(write));
  }

  /// Runs `step`, and undoes it if it or the database refuses a row.
  std::optional<Refusal> attempt(const std::function<std::optional<Refusal>()>& step) const;

  std::string name() const override;
  void prepare() override;
  void commit() override;
  bool is_database() const override { return true; }

 private:
  /// Whether a statement means the same in both.
  bool can_stand_for(const Transaction& other) const;
  void lock(const TableName& table) const;

  Run& run_;
  std::vector<ConnectionString> spellings_;  ///< the first is the one that was opened
  std::optional<Connection> connection_;
  bool has_savepoints_ = true;
  std::unique_ptr<LoadOrder> load_order_;
  bool is_writing_ = false;
  std::vector<std::function<void()>> before_writing_;
  std::map<const LoadedTable*, std::vector<std::function<void()>>> postponed_;
  /// Where CREATE TABLE commits: a second session for it, and the tables to drop if the run fails.
  std::optional<Connection> creator_;
  std::vector<TableName> created_;
};

struct PlannedSink {
  const std::string& node;
  const Destination& destination;
  Transaction& transaction;
};
/// Every `odbc_sink` of the run, bound or not. It connects to their databases.
std::vector<PlannedSink> planned_sinks(Run& run);

}  // namespace rowturn
