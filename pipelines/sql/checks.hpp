#pragma once

#include "core/data/faults.hpp"
#include "pipelines/sql/phrases.hpp"

namespace rowturn::sql {

/// The conditions under which the engine finds a fault in a row of one node.
class Checks {
 public:
  /// With `all_as`, each fault has that code, and none is ignored.
  explicit Checks(const ErrorPolicy& policy, std::optional<Code> all_as = {}) : policy_(policy), all_as_(all_as) {}

  bool ignores(Code code) const { return !all_as_ && policy_[code] == Disposition::ignore; }
  /// A condition is tested only on rows that passed the earlier ones of its value.
  void add(Code code, const Sql& condition, std::string_view reason);
  /// For rows that only the engine can judge. They fail the SQL, whatever the package ignores.
  void add_limit(const Sql& condition, std::string_view reason);
  size_t added() const { return open_.size(); }

  /// What `write` adds applies only to the rows that meet `condition`.
  template <class Write>
  Sql within(const Sql& condition, Write write) {
    branches_.push_back(condition);
    Sql written = write();
    branches_.pop_back();
    return written;
  }

  /// Ends the checks of one value, and makes it null where an ignored fault does.
  Sql settle(const Sql& value, const Phrases& phrases);
  /// Adds a check that belongs to no value.
  void add_for_row(Code code, const Sql& condition, std::string_view reason);

  /// Aggregates over the node's rows, each of which gives a message if the engine would fail, and otherwise null.
  std::vector<Sql> verdicts(std::string_view node, const Phrases& phrases) const;

 private:
  enum class Effect : uint8_t { fails, gives_null, goes_on };
  struct Check {
    std::string condition;
    std::string message;
    Effect effect;

    bool operator==(const Check&) const = default;
  };
  using Sequence = std::vector<Check>;

  void add(Sql condition, std::string message, Effect effect);
  void close();
  std::optional<Sql> first_failure(std::string_view node, const Phrases& phrases) const;
  std::optional<Sql> too_many_ignored(std::string_view node, const Phrases& phrases) const;

  const ErrorPolicy& policy_;
  std::optional<Code> all_as_;
  std::vector<Sql> branches_;
  Sequence open_;
  std::vector<Sequence> closed_;
};

/// The text with which the SQL fails.
Sql failure_message(std::string_view node, std::string_view reason, const Phrases& phrases);

}  // namespace rowturn::sql
