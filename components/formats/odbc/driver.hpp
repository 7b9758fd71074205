#pragma once

#include <sql.h>
#include <sqlext.h>
#undef BOOL  // a name in Arrow too

#include "components/formats/odbc/connection_string.hpp"
#include "components/formats/odbc/products.hpp"
#include "core/operator/context.hpp"

// ODBC's handles as objects, and its return codes as exceptions. Each serves one thread at a time.

namespace rowturn {

/// What the driver or the database said.
class OdbcError : public RunError {
 public:
  OdbcError(std::string sql_state, int native, const std::string& message)
      : RunError(message), state(std::move(sql_state)), number(native) {}

  bool is_warning() const { return state.starts_with("00") || state.starts_with("01"); }
  bool is_lost_connection() const { return state.starts_with("08") || state.starts_with("57P"); }
  bool is_missing_table() const;
  /// Whether a row is to blame, and not the statement, the server or the connection.
  bool is_fault_of_row(const Product& product) const;

  std::string state;
  int number;
};

class Handle {
 public:
  Handle(SQLSMALLINT kind, SQLHANDLE parent, bool wide = false);
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { SQLFreeHandle(kind_, handle_); }

  operator SQLHANDLE() const { return handle_; }  // NOLINT(google-explicit-constructor)
  /// Throws `error()` unless the call succeeded. Returns false for SQL_NO_DATA.
  bool check(SQLRETURN result) const;
  /// About the last call.
  OdbcError error() const;

  bool is_wide;  ///< see `Connection::is_wide`

 private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

class LockWatch;

/// A session whose work is rolled back unless it is committed.
class Connection {
 public:
  /// The answer to `CatalogQueries::session`.
  struct Session {
    std::string server;
    std::string context;
    std::string number;
  };
  enum class Watched : uint8_t { no, yes };

  Connection(const ConnectionString& connection, const Run& of_run, Watched for_locks = Watched::yes);
  ~Connection();

  const Product& product() const { return *product_; }
  const Session& session() const { return session_; }
  /// Also true where the server cannot be told from others of its kind.
  bool shares_server_with(const Connection& other) const {
    return product_ == other.product_ && session_.server == other.session_.server;
  }
  /// Whether a long value is bound as a type of size 0. Microsoft's drivers would send ODBC's long types as NTEXT or
  /// TEXT, which newer collations refuse; FreeTDS sends those as (MAX), and would take size 0 for 1.
  bool binds_long_as_unsized() const { return binds_long_as_unsized_; }
  /// Whether text travels as UTF-16. Drivers without that take UTF-8; others would use the locale's encoding.
  bool is_wide() const { return handle_.is_wide; }
  char quote_mark() const { return quote_mark_; }
  std::string name(std::string_view column) const { return enclose(column, quote_mark_, quote_mark_); }
  std::string name(const TableName& table) const { return table.sql(quote_mark_, quote_mark_); }
  /// For the kinds of information that are 16-bit numbers.
  SQLUSMALLINT number(SQLUSMALLINT information) const;

  /// Does nothing for an empty text.
  void execute(std::string_view sql) const;
  /// Executes and commits, even when the run has been stopped.
  void clean_up(std::string_view sql) const;
  void commit() const;
  void roll_back() const { handle_.check(SQLEndTran(SQL_HANDLE_DBC, handle_, SQL_ROLLBACK)); }
  /// Makes a call that may wait for a lock. If it is given, `statement` can be cancelled.
  SQLRETURN watched(const std::function<SQLRETURN()>& call, SQLHANDLE statement = nullptr) const;

  const Run& run;

 private:
  friend class Statement;
  void connect(const std::string& text);
  SQLRETURN execute_on(SQLHANDLE statement, std::string_view sql) const;
  std::string information(SQLUSMALLINT kind) const;

  Handle environment_;
  Handle handle_;
  const Product* product_ = nullptr;
  char quote_mark_ = '"';
  bool binds_long_as_unsized_ = false;
  Session session_;
  std::unique_ptr<LockWatch> watch_;
};

class Statement : public Handle {
 public:
  explicit Statement(const Connection& of_connection)
      : Handle(SQL_HANDLE_STMT, of_connection.handle_, of_connection.is_wide()), connection(of_connection) {}

  void prepare(std::string_view sql) const;
  void set(SQLINTEGER attribute, const void* value) const;
  void set(SQLINTEGER attribute, size_t value) const { set(attribute, std::bit_cast<const void*>(value)); }
  size_t result_columns() const;
  /// Returns the name of a result column, which counts from 1.
  std::string describe(SQLUSMALLINT column, SQLSMALLINT& type, SQLULEN& size, SQLSMALLINT& digits) const;
  /// A text attribute of a result column.
  std::string text_of(SQLUSMALLINT column, SQLUSMALLINT attribute) const;

  /// Makes a call that may wait for the server, and cancels it if the run is stopped.
  SQLRETURN wait_for(const std::function<SQLRETURN(SQLHANDLE)>& call) const;
  /// Returns false if there is none.
  bool next_result() const { return check(wait_for(SQLMoreResults)); }

  const Connection& connection;
};

/// Runs `step`, and puts what was being done before the words of an OdbcError.
template <class Step>
decltype(auto) explained(std::string_view failure, Step step) {
  try {
    return step();
  } catch (const OdbcError& error) {
    fail("{}: {}{}", failure, error.is_lost_connection() ? "the connection was lost: " : "", error.what());
  }
}

/// Runs `step` for another node than the one that is at work, and gives a failure that node's name.
template <class Step>
void blaming(const std::string& node, Step step) {
  try {
    step();
  } catch (RunError& error) {
    if (error.node.empty()) error.node = node;
    throw;
  }
}

}  // namespace rowturn
