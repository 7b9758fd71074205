#pragma once

#include <any>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/data/batch.hpp"
#include "core/faults.hpp"

// The runtime takes each batch through a node in three steps, of which an operator overrides those that it needs:
//
//   process    on any thread, many batches at once
//   in_order   one batch at a time, in the order of the input
//   complete   on any thread again
//
// Most operators need only the first. See docs/architecture.md.

namespace rowturn {

/// One batch on its way through one node.
struct Work {
  Batch input;                 ///< a source sets it to the records that its faults refer to
  size_t inlet = 0;            ///< which of the node's inputs it came from
  bool last = false;           ///< this empty batch ends the input; only an operator with lanes gets one
  Faults faults;               ///< by row of `input`
  size_t dropped = 0;          ///< rows left out without a fault
  std::vector<Batch> outputs;  ///< the regular output, then the named ones
  int64_t nanos = 0;           ///< spent on it so far
  /// Checks that must see the batches in order, but that no row waits for. They run when the batch is counted.
  std::vector<std::function<void()>> checks;

  /// Makes `columns`, which are aligned with the input, the regular output, less the rows that faults remove.
  void emit(std::vector<Column> columns) { outputs[0] = faults.survivors(input.with(std::move(columns))); }

  /// What an operator carries from one of its steps to the next; made on first use. One operator uses one type.
  template <class T>
  T& notes() {
    if (!notes_) notes_ = std::make_shared<T>();
    return *static_cast<T*>(notes_.get());
  }

 private:
  std::shared_ptr<void> notes_;
};

/// For each column, whether anything downstream reads it.
using Usage = std::vector<bool>;

/// A node, bound to its input's columns, for one run.
class Operator {
 public:
  virtual ~Operator() = default;

  /// The regular output, then the named ones. It is empty while only the data can tell the columns.
  std::vector<Schema> outputs;
  /// How often `in_order` is called for each batch. Each lane sees the batches in order, and a batch sees the lanes
  /// in order, but different lanes run at once. With 0, neither `in_order` nor `complete` is called.
  size_t lanes = 0;
  /// The most rows that one input row can give; the runtime sizes chunks by it.
  size_t expansion = 1;
  /// If the one output starts with the input's columns: those whose values the operator looks at. It spares `narrow`.
  std::optional<std::vector<size_t>> reads;
  /// What the operator does, for those who translate a flow and do not run it. It may be empty.
  std::any description;

  /// Called once before the first batch, when the whole package has passed its checks: opens what the node writes.
  virtual void start() {}
  virtual void process(Work& /*work*/) const {}
  virtual void in_order(Work& /*work*/, size_t /*lane*/) {}
  virtual void complete(Work& /*work*/) const {}

  /// Given what is read of the regular output, clears in `input` the columns that this node can do without.
  virtual void narrow(const Usage& output, Usage& input) const {
    if (!reads) return;
    std::copy_n(output.begin(), input.size(), input.begin());
    for (const size_t column : *reads) input[column] = true;
  }
};

/// Makes batches: `cut` marks out a chunk, and the three steps decode it.
class Source : public Operator {
 public:
  enum class Cut : uint8_t {
    chunk,
    pause,  ///< in place of waiting for a pipe or a host: every chunk runs to its end, and `resume` is called
    end,
  };

  /// The columns of `Work::input`, which error rows start with.
  Schema records;
  /// Set before `start`. A column that is not read, and whose values cannot be at fault, may be left out.
  Usage wanted;

  /// Marks out the next chunk, of about `rows` rows, in the notes of `work`. One call at a time; see `pause`.
  virtual Cut cut(Work& work, size_t rows) = 0;
  /// Called on the thread that started the run, while nothing else runs. It may block, or work in parallel.
  virtual void resume() {}
  /// If set, it is called once beside the chunks between two pauses, on any thread. It may work in parallel, but not
  /// block. What it throws follows the errors of those chunks.
  std::function<void()> read_ahead;

  /// A source that must read everything to learn its columns leaves `outputs` empty. It is run by itself, and then
  /// yields the source that gives the rows.
  virtual std::unique_ptr<Source> conclude() { return nullptr; }
};

/// Gives no regular row until its input has ended.
class Gatherer : public Operator {
 public:
  /// The rows, as a source that may refer to this operator. Its faults are the node's.
  virtual std::unique_ptr<Source> drain() = 0;
};

/// Sees a whole input, and then yields the operator that does the work. That input is the node's `Reference` if it has
/// one; otherwise it is the main input, which the runtime holds back and feeds to the new operator.
class Survey : public Operator {
 public:
  virtual std::unique_ptr<Operator> conclude() = 0;
};

/// An operator with one output and only the first step.
template <class Process>
std::unique_ptr<Operator> row_wise(Schema output, Process process) {
  struct RowWise : Operator {
    explicit RowWise(Process body) : body_(std::move(body)) {}
    void process(Work& work) const override { body_(work); }
    Process body_;
  };
  auto made = std::make_unique<RowWise>(std::move(process));
  made->outputs.push_back(std::move(output));
  return made;
}

}  // namespace rowturn
