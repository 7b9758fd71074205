#include "components/formats/odbc/lock_watch.hpp"

#include <fmt/ranges.h>

#include <set>

#include "components/formats/odbc/prepared_query.hpp"

namespace rowturn {
namespace {

constexpr int kPatientSeconds = 3;

/// Those of every run in the process.
struct WatchedConnections {
  std::mutex mutex;
  std::set<const Connection*> all;
};

WatchedConnections& watched_connections() {
  static WatchedConnections connections;
  return connections;
}

}  // namespace

LockWatch::LockWatch(const Connection& watched, ConnectionString text)
    : watched_(watched), text_(std::move(text)), thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void LockWatch::identify() {
  is_identified_ = true;
  const std::scoped_lock lock(watched_connections().mutex);
  watched_connections().all.insert(&watched_);
}

LockWatch::~LockWatch() {
  const std::scoped_lock lock(watched_connections().mutex);
  watched_connections().all.erase(&watched_);
}

SQLRETURN LockWatch::during(SQLHANDLE statement, const std::function<SQLRETURN()>& call) {
  const auto note = [&](std::optional<Call> next) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(call_, next);
  };
  note(Call{++calls_, statement});
  SQLRETURN result = SQL_ERROR;
  try {
    result = call();
  } catch (...) {
    note(std::nullopt);
    throw;
  }
  if (const std::optional<Call> ended = note(std::nullopt); ended && ended->hopeless) {
    fail(R"(the run is waiting for a lock that it holds itself, through another connection; give sinks that touch the )"
         R"(same rows the same "connection", and lock no rows in a source's query)");
  }
  return result;
}

void LockWatch::watch(const std::stop_token& stop) {
  std::condition_variable_any tick;
  std::unique_lock lock(mutex_);
  while (!tick.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    if (!call_ || ++call_->seconds % kPatientSeconds != 0) continue;
    const size_t number = call_->number;
    lock.unlock();
    const std::optional<std::vector<std::string>> blockers = find_blockers();
    lock.lock();
    if (!call_ || call_->number != number || (blockers && blockers->empty())) continue;

    if (blockers && call_->statement != nullptr &&
        std::ranges::any_of(*blockers, [&](const std::string& session) { return is_of_this_run(session); })) {
      call_->hopeless = true;
      SQLCancel(call_->statement);
    } else if (std::exchange(call_->told, true)) {
      continue;
    } else if (blockers) {
      watched_.run.log->warn("waiting for a lock in the database, behind session {}", fmt::join(*blockers, ", "));
    } else {
      watched_.run.log->warn("the database has not answered for some seconds; it may be waiting for a lock");
    }
  }
}

std::optional<std::vector<std::string>> LockWatch::find_blockers() {
  const std::string_view query = is_identified_ ? watched_.product().catalog.blockers : "";
  if (query.empty()) return std::nullopt;
  try {
    if (!asker_) asker_.emplace(text_, watched_.run, Connection::Watched::no);
    std::vector<std::string> sessions;
    for (const AnswerRow& row : ask(*asker_, query, {watched_.session().number})) sessions.push_back(row[0]);
    asker_->roll_back();
    return sessions;
  } catch (const std::exception&) {
    asker_.reset();
    return std::nullopt;
  }
}

bool LockWatch::is_of_this_run(const std::string& session) const {
  const std::scoped_lock lock(watched_connections().mutex);
  return std::ranges::any_of(watched_connections().all, [&](const Connection* other) {
    return &other->run == &watched_.run && other->shares_server_with(watched_) && other->session().number == session;
  });
}

}  // namespace rowturn
