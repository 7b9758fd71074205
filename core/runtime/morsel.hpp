#pragma once

#include "core/runtime/pipeline.hpp"
#include "core/runtime/trace.hpp"

namespace rowturn {

/// One batch at one stage.
struct Visit {
  enum class Step : uint8_t { process, in_order, in_lanes, complete, resume, hand_on };

  size_t stage = 0;
  Step next = Step::process;
  /// The morsel will not come to this stage again, so the stage's gates may let the next morsel in.
  bool is_final = false;
  Work work;
  std::chrono::nanoseconds time{};

  // How far the outputs have been handed on.
  std::vector<size_t> output_bytes;
  size_t reader = 0;
  size_t row = 0;
};

/// One chunk of a source on its way through a pipeline, with all that it becomes. One thread at a time works on it,
/// except in lanes.
struct Morsel {
  enum class State : uint8_t { uncut, flowing, retired };

  size_t number = 0;
  State state = State::uncut;
  /// From the source down to the stage that it is at. Each but the last has more to hand on.
  std::vector<Visit> visits;

  /// By stage: what is still to be added to the nodes' counts, which happens in the order of the morsels.
  std::vector<std::pair<size_t, BatchStats>> uncounted;
  bool wants_counting = false;  ///< before it goes on
  bool is_oldest = false;       ///< known to be
  size_t source_rows = 0;
  std::vector<size_t> bytes_by_stage;

  /// Failures travel with their morsel, so that the earliest one is reported whichever thread met it first.
  bool has_failed = false;
  std::exception_ptr error;

  std::atomic<size_t> open_turns = 0;
  std::mutex mutex;  ///< guards what lanes may set: the failure, a visit's time and `ended_tasks`
  std::vector<Trace::Id> awaited_tasks;
  std::vector<Trace::Id> ended_tasks;
};

}  // namespace rowturn
