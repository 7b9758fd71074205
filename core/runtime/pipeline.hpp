#pragma once

#include "core/runtime/node_stats.hpp"

namespace rowturn {

class ThreadPool;

/// An operator's place in a pipeline.
struct Stage {
  /// What of the operator's work counts as the node's.
  enum class Counts : uint8_t { nothing, source, input, output };
  struct Reader {
    size_t stage;
    size_t output;
  };

  Operator* op = nullptr;
  Context* context = nullptr;
  NodeStats* stats = nullptr;
  Counts counts = Counts::input;
  size_t inlet = 0;
  const Schema* ends_with = nullptr;      ///< the input's columns, if this pipeline ends the operator's input
  std::vector<std::string> output_names;  ///< the error output is the last
  std::vector<Reader> readers;
};

/// A tree of all the operators that one source's rows reach without waiting. Each stands after the one that feeds it.
struct Pipeline {
  std::vector<Stage> stages;
  /// Called in order after each chunk.
  std::function<void()> after_chunk;
};

/// Takes every chunk of the first stage, which is a source, through the others. Throws what the earliest chunk threw.
void run_chunks(const Pipeline& pipeline, Run& run, ThreadPool& pool);
/// Tells the stages whose input ends with this pipeline, and takes what they still give through the others.
void run_end(const Pipeline& pipeline, Run& run, ThreadPool& pool);

/// Runs `step`, and gives what it throws the node's name.
void on_behalf_of(const Context& context, const std::function<void()>& step);

}  // namespace rowturn
