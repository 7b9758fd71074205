#include "components/formats/odbc/driver.hpp"

#include <re2/re2.h>
#include <simdutf.h>

#include "components/formats/odbc/lock_watch.hpp"
#include "components/formats/odbc/prepared_query.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t), "ODBC's wide text must be UTF-16, as in unixODBC");

/// Room for a name or a message.
template <class Unit>
struct Reply : std::array<Unit, 2048> {
  Reply() { this->fill(0); }
  SQLSMALLINT units() const { return static_cast<SQLSMALLINT>(this->size() - 1); }
  std::string text() const {
    const size_t size = std::ranges::find(*this, 0) - this->begin();
    if constexpr (sizeof(Unit) == 1) {
      return escape_bad_bytes({reinterpret_cast<const char*>(this->data()), size});
    } else {
      std::string narrow(3 * size, '\0');
      narrow.resize(
          simdutf::convert_utf16_to_utf8(reinterpret_cast<const char16_t*>(this->data()), size, narrow.data()));
      return narrow;
    }
  }
};

/// A text, with its terminator, as ODBC's functions take it.
std::vector<SQLWCHAR> wide_argument(std::string_view text) {
  std::vector<SQLWCHAR> units(text.size() + 1, 0);
  if (!is_utf8(text)) fail("a text for the database is not UTF-8");
  std::ignore =
      simdutf::convert_valid_utf8_to_utf16(text.data(), text.size(), reinterpret_cast<char16_t*>(units.data()));
  return units;
}

std::vector<SQLCHAR> narrow_argument(std::string_view text) {
  std::vector<SQLCHAR> bytes(text.begin(), text.end());
  bytes.push_back(0);
  return bytes;
}

/// One line, without the [labels] of the layers that it came through.
std::string tidy(std::string message) {
  static const RE2 kNoise(R"(^(\[[^\]]*\])+|^ERROR: +|;\s*Error while [a-z ]+$|\s+$)");
  static const RE2 kBreak(R"(\s*\n\s*)");
  RE2::GlobalReplace(&message, kNoise, "");
  RE2::GlobalReplace(&message, kBreak, " ");
  return message;
}

SQLHANDLE for_odbc_3(const Handle& environment) {
  environment.check(SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, std::bit_cast<SQLPOINTER>(SQL_OV_ODBC3), 0));
  return environment;
}

}  // namespace

bool OdbcError::is_missing_table() const {
  const auto says = [&](std::string_view words) { return std::string_view(what()).find(words) != std::string::npos; };
  return state == "42S02" || state == "42P01" || says("no such table") || says("Catalog Error: Table");
}

bool OdbcError::is_fault_of_row(const Product& product) const {
  if (std::ranges::contains(product.table_faults, number)) return false;
  // Data, constraints, views' checks, what triggers raise, and a value too large for an index.
  constexpr auto kClasses = std::to_array<std::string_view>({"22", "23", "27", "44", "45", "P0", "54000"});
  return std::ranges::any_of(kClasses, [&](std::string_view start) { return state.starts_with(start); }) ||
         std::ranges::any_of(product.row_faults,
                             [&](auto range) { return number >= range.first && number <= range.second; });
}

Handle::Handle(SQLSMALLINT kind, SQLHANDLE parent, bool wide) : is_wide(wide), kind_(kind) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &handle_))) throw OdbcError("08003", 0, "ODBC gave no handle");
}

bool Handle::check(SQLRETURN result) const {
  if (!SQL_SUCCEEDED(result) && result != SQL_NO_DATA) throw error();
  return result != SQL_NO_DATA;
}

OdbcError Handle::error() const {
  OdbcError found("", 0, "the driver gave no reason");
  const auto read = [&](auto ask, SQLSMALLINT record, auto message) {
    auto state = message;
    SQLINTEGER number = 0;
    SQLSMALLINT size = 0;
    if (!SQL_SUCCEEDED(ask(kind_, handle_, record, state.data(), &number, message.data(), message.units(), &size)))
      return false;
    found = {state.text(), number, fmt::format("{} (SQLSTATE {})", tidy(message.text()), state.text())};
    return true;
  };
  // Warnings may come before the error, and are all that the driver manager has for a missing driver.
  for (SQLSMALLINT record = 1; record == 1 || found.is_warning(); ++record) {
    if (!(is_wide ? read(SQLGetDiagRecW, record, Reply<SQLWCHAR>()) : read(SQLGetDiagRec, record, Reply<SQLCHAR>())))
      break;
  }
  return found;
}

Connection::Connection(const ConnectionString& connection, const Run& of_run, Watched for_locks)
    : run(of_run), environment_(SQL_HANDLE_ENV, nullptr), handle_(SQL_HANDLE_DBC, for_odbc_3(environment_)) {
  if (for_locks == Watched::yes) watch_ = std::make_unique<LockWatch>(*this, connection);
  connect(connection.text);
  try {
    explained("cannot set up the connection", [&] {
      product_ = &Product::called(information(SQL_DBMS_NAME));
      const std::string driver = information(SQL_DRIVER_NAME);
      handle_.is_wide = !RE2::PartialMatch(driver, "psqlodbca|sqlite3?odbc");
      binds_long_as_unsized_ = driver.contains("msodbcsql");
      if (const std::string mark = information(SQL_IDENTIFIER_QUOTE_CHAR); mark.size() == 1 && mark != " ") {
        quote_mark_ = mark[0];
      }
      // Only a connection tells which driver stands behind a data source's name.
      if (!product_->settings.empty()) {
        handle_.check(SQLDisconnect(handle_));
        connect(connection.with(product_->settings));
      }
      for (const std::string_view sql : product_->session) execute(sql);
      handle_.check(SQLSetConnectAttr(handle_, SQL_ATTR_AUTOCOMMIT, std::bit_cast<SQLPOINTER>(SQL_AUTOCOMMIT_OFF), 0));
      for (const AnswerRow& row : ask(*this, product_->catalog.session)) session_ = {row[0], row[1], row[2]};
      roll_back();
      if (watch_) watch_->identify();
    });
  } catch (...) {
    SQLDisconnect(handle_);
    throw;
  }
}

Connection::~Connection() {
  SQLEndTran(SQL_HANDLE_DBC, handle_, SQL_ROLLBACK);
  SQLDisconnect(handle_);
}

void Connection::connect(const std::string& text) {
  const auto call = [&](auto connect, auto argument) {
    return watched(
        [&] { return connect(handle_, nullptr, argument.data(), SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT); });
  };
  if (SQL_SUCCEEDED(is_wide() ? call(SQLDriverConnectW, wide_argument(text))
                              : call(SQLDriverConnect, narrow_argument(text)))) {
    return;
  }
  const OdbcError error = handle_.error();
  if (!error.state.starts_with("IM") && std::string_view(error.what()).find("Can't open lib") == std::string::npos) {
    fail("cannot connect to the database: {}", error.what());
  }
  fail(
      "cannot find the ODBC driver or data source: {}. Driver= takes a library's path or a name in odbcinst.ini, and "
      "DSN= a name in odbc.ini; ODBCSYSINI names their folder",
      error.what());
}

std::string Connection::information(SQLUSMALLINT kind) const {
  Reply<SQLCHAR> reply;
  handle_.check(SQLGetInfo(handle_, kind, reply.data(), reply.units(), nullptr));
  return reply.text();
}

SQLUSMALLINT Connection::number(SQLUSMALLINT information) const {
  SQLUSMALLINT value = 0;
  handle_.check(SQLGetInfo(handle_, information, &value, sizeof(value), nullptr));
  return value;
}

void Connection::execute(std::string_view sql) const {
  if (sql.empty()) return;
  const Statement statement(*this);
  statement.check(statement.wait_for([&](SQLHANDLE handle) { return execute_on(handle, sql); }));
  // An error may wait behind the counts of a trigger's statements.
  while (statement.next_result()) {
  }
}

void Connection::commit() const {
  handle_.check(watched([&] { return SQLEndTran(SQL_HANDLE_DBC, handle_, SQL_COMMIT); }));
}

SQLRETURN Connection::watched(const std::function<SQLRETURN()>& call, SQLHANDLE statement) const {
  return watch_ ? watch_->during(statement, call) : call();
}

void Connection::clean_up(std::string_view sql) const {
  const Statement statement(*this);
  statement.check(watched([&] { return execute_on(statement, sql); }));
  commit();
}

SQLRETURN Connection::execute_on(SQLHANDLE statement, std::string_view sql) const {
  return is_wide() ? SQLExecDirectW(statement, wide_argument(sql).data(), SQL_NTS)
                   : SQLExecDirect(statement, narrow_argument(sql).data(), SQL_NTS);
}

SQLRETURN Statement::wait_for(const std::function<SQLRETURN(SQLHANDLE)>& call) const {
  connection.run.check_stop();
  const std::stop_callback cancel(connection.run.stop, [this] { SQLCancel(*this); });
  const SQLRETURN result = connection.watched([&] { return call(*this); }, *this);
  connection.run.check_stop();
  if (result != SQL_SUCCESS_WITH_INFO || !connection.product().errors_come_as_warnings) return result;
  const OdbcError said = error();
  return said.state.empty() || said.is_warning() ? result : SQLRETURN{SQL_ERROR};
}

void Statement::prepare(std::string_view sql) const {
  check(connection.watched([&] {
    return connection.is_wide() ? SQLPrepareW(*this, wide_argument(sql).data(), SQL_NTS)
                                : SQLPrepare(*this, narrow_argument(sql).data(), SQL_NTS);
  }));
}

size_t Statement::result_columns() const {
  SQLSMALLINT count = 0;
  check(connection.watched([&] { return SQLNumResultCols(*this, &count); }));
  return count;
}

void Statement::set(SQLINTEGER attribute, const void* value) const {
  check(SQLSetStmtAttr(*this, attribute, const_cast<void*>(value), 0));
}

std::string Statement::describe(SQLUSMALLINT column, SQLSMALLINT& type, SQLULEN& size, SQLSMALLINT& digits) const {
  const auto call = [&](auto ask, auto name) {
    SQLSMALLINT unused = 0;
    check(ask(*this, column, name.data(), name.units(), &unused, &type, &size, &digits, &unused));
    return name.text();
  };
  return connection.is_wide() ? call(SQLDescribeColW, Reply<SQLWCHAR>()) : call(SQLDescribeCol, Reply<SQLCHAR>());
}

std::string Statement::text_of(SQLUSMALLINT column, SQLUSMALLINT attribute) const {
  const auto call = [&](auto ask, auto reply) {
    SQLSMALLINT size = 0;
    check(ask(*this, column, attribute, reply.data(), reply.units() - 1, &size, nullptr));
    return reply.text();
  };
  return connection.is_wide() ? call(SQLColAttributeW, Reply<SQLWCHAR>()) : call(SQLColAttribute, Reply<SQLCHAR>());
}

}  // namespace rowturn
