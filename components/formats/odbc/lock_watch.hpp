#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "components/formats/odbc/driver.hpp"

namespace rowturn {

/// Looks on from a thread of its own while a connection waits for the database, and says so if a lock is the reason.
/// A wait for another session of the same run would never end, and fails.
class LockWatch {
 public:
  /// `text` opens a second session, which asks what the first is waiting for.
  LockWatch(const Connection& watched, ConnectionString text);
  ~LockWatch();

  /// Called once the connection knows its product and session. Until then, a wait has no known reason.
  void identify();
  /// `statement` is what to cancel, and may be null.
  SQLRETURN during(SQLHANDLE statement, const std::function<SQLRETURN()>& call);

 private:
  void watch(const std::stop_token& stop);
  /// Nothing if the database cannot tell.
  std::optional<std::vector<std::string>> find_blockers();
  bool is_of_this_run(const std::string& session) const;

  const Connection& watched_;
  ConnectionString text_;
  std::optional<Connection> asker_;
  std::atomic<bool> is_identified_ = false;

  /// The call that is under way.
  struct Call {
    size_t number;
    SQLHANDLE statement;
    int seconds = 0;
    bool told = false;
    bool hopeless = false;
  };
  std::mutex mutex_;
  std::optional<Call> call_;
  size_t calls_ = 0;
  std::jthread thread_;
};

}  // namespace rowturn
