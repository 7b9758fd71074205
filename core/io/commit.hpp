#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace rowturn {

/// A change that takes effect only if the whole run succeeds. Destroying one that is not committed undoes it.
class StagedOutput {
 public:
  virtual ~StagedOutput() = default;
  /// What messages call it.
  virtual std::string name() const = 0;
  /// Does all that can fail without anybody seeing the change.
  virtual void prepare() {}
  /// Called at the start of the commit, before any change takes effect: does what can fail, and would leave a trace if
  /// the process were killed.
  virtual void stage() {}
  virtual void commit() = 0;
  /// A database may refuse a commit more readily than a file system a rename, so databases go first.
  virtual bool is_database() const { return false; }
};

/// All the changes of one run.
class Commit {
 public:
  ~Commit();

  template <class T>
  T& add(std::unique_ptr<T> change) {
    T& added = *change;
    changes_.push_back(std::move(change));
    return added;
  }
  const std::vector<std::unique_ptr<StagedOutput>>& changes() const { return changes_; }

  void prepare();
  /// If a step fails, the message lists what was committed before it.
  void commit();

  /// Called, if it is set, before the first step of `commit`.
  std::function<void()> on_start;

 private:
  std::vector<std::unique_ptr<StagedOutput>> changes_;
};

}  // namespace rowturn
