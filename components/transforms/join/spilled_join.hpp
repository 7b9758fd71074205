#pragma once

#include "components/shared/grouping/partitioner.hpp"
#include "components/shared/sorting/sorter.hpp"
#include "components/transforms/join/join_table.hpp"

namespace rowturn {

/// A join whose reference does not fit in memory. It gives the same rows in the same order as one that does.
class SpilledJoin {
 public:
  SpilledJoin(const JoinPlan& plan, Context& context);

  /// Takes the next rows of one side, with their keys. One call at a time.
  void add(JoinPlan::Side side, const Batch& rows, const HashedKeys& keys);
  /// Does the join, once all rows are in. The result refers to this.
  std::unique_ptr<Source> join();
  /// The input rows that gave no row.
  size_t dropped() const { return dropped_; }

 private:
  struct Half {
    Partitioner partitioner;
    int64_t rows = 0;
  };
  class PartitionJoin;

  void note_second_match(const Batch& rows, JoinPlan::Side side, Row row);
  void give(Batch sorted, Work& work) const;

  const JoinPlan& plan_;
  Context& context_;
  Spool spool_;
  Half input_;
  Half reference_;
  Sorter output_;
  std::mutex mutex_;
  std::optional<std::pair<int64_t, std::string>> second_match_;  ///< the earliest, by its row's ordinal
  std::atomic<size_t> dropped_ = 0;
};

}  // namespace rowturn
