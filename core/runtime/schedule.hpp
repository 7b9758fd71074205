#pragma once

#include <exception>

#include "core/runtime/chunk_sizer.hpp"
#include "core/runtime/segment.hpp"
#include "core/runtime/trace.hpp"

namespace rowturn {

/// One chunk of a source, with all that it becomes in a segment.
struct Parcel {
  size_t sequence = 0;
  bool last = false;  ///< holds no chunk, and ends the inputs that the segment ends
  std::vector<std::vector<Batch>> slots;
  std::vector<std::vector<Work>> works;        ///< for each stage
  std::vector<std::vector<Receipt>> receipts;  ///< for each stage
  size_t source_rows = 0;
  size_t heaviest = 0;
  /// Errors travel with their chunk, so that the earliest one is reported whatever thread met it first.
  std::exception_ptr error;
  Trace::Id last_task = 0;
};

/// A segment's steps, fused into a line of phases that are either parallel or ordered. It knows nothing of threads.
class Schedule {
 public:
  struct Phase {
    bool ordered = false;
    std::string nodes;  ///< that have an ordered step in it
    std::vector<std::function<void(Parcel&)>> steps;
  };

  Schedule(const Segment& segment, Run& run);

  /// The last phase is ordered.
  const std::vector<Phase>& phases() const { return phases_; }
  /// Fills a new parcel with the source's next chunk, or makes it the last one.
  Source::Cut cut(Parcel& parcel);
  void resume();
  bool reads_ahead() const;
  void read_ahead();

 private:
  void process(Parcel& parcel, size_t index) const;
  void hand_on(Parcel& parcel, size_t index) const;
  Work new_work(const Stage& stage) const;

  const Segment& segment_;
  Run& run_;
  ChunkSizer sizer_;
  std::vector<Phase> phases_;
  std::vector<size_t> last_reader_;  ///< of each slot, in the order in which stages start; 0 if none
};

}  // namespace rowturn
