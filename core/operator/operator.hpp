#pragma once

// An operator is a node's work in one run. The runtime takes each batch through these steps, of which an operator
// overrides the ones that it needs. Most need only the first.
//
//   process    on any thread, many batches at once
//   in_order   one batch at a time, in the order of the input            if it is `ordered`
//   in_lane    the same in each lane, and all lanes side by side         if it has `lanes`
//   complete   on any thread again
//   resume     for more output, once the last has gone on                while it sets `has_more`
//
// Around its batches it may have two phases. One that `builds` sees a whole input first, and then yields the operator
// that does the work. One that `drains` gives rows after its inputs have ended. docs/architecture.md has the rest.

#include <any>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/data/batch.hpp"
#include "core/data/faults.hpp"

namespace rowturn {

/// One batch on its way through one node.
struct Work {
  Batch input;                 ///< a source sets it to the records that its faults refer to
  size_t inlet = 0;            ///< which of the node's inputs it came from
  bool last = false;           ///< this empty batch ends the input; only an `ordered` operator gets one
  Faults faults;               ///< by row of `input`
  size_t dropped = 0;          ///< rows left out without a fault
  std::vector<Batch> outputs;  ///< the regular output, then the named ones
  bool has_more = false;       ///< asks for `resume`, which starts with no outputs, faults or checks
  /// Checks that must see the batches in order, but that no row waits for. They run when the batch is counted.
  std::vector<std::function<void()>> checks;

  /// Makes `columns`, which are aligned with the input, the regular output, less the rows that faults remove.
  void emit(std::vector<Column> columns) { outputs[0] = faults.survivors(input.with(std::move(columns))); }

 private:
  template <class, class>
  friend class Stateful;
  std::shared_ptr<void> state_;
};

/// What the planner and the executor must know of an operator.
struct Traits {
  bool ordered = false;
  size_t lanes = 0;
  /// Its `in_order`, or a source's `cut`, may wait for another program, and so gets a thread of its own.
  bool blocks = false;
  /// It hands batches to a host, which pays for each and so wants them large.
  bool pays_per_batch = false;
  /// The rows that one input row gives, where that is known; it sizes the first chunks.
  size_t expansion = 1;
  /// It sees a whole input and gives no row; then `conclude` is called. That input is the node's reference if it has
  /// one. Otherwise it is the main input, which the runtime spools for the operator that `conclude` yields.
  bool builds = false;
  /// It gives regular rows as its input passes.
  bool streams = true;
  bool drains = false;
};

/// For each column, whether anything downstream reads it.
using Usage = std::vector<bool>;

class Source;

/// A node, bound to its input's columns, for one run.
class Operator {
 public:
  explicit Operator(Traits of_operator = {}) : traits(of_operator) {}
  virtual ~Operator() = default;

  const Traits traits;
  /// The regular output, then the named ones. One that `builds` leaves it empty if only the data can tell the columns.
  std::vector<Schema> outputs;
  /// If the one output starts with the input's columns: those whose values the operator looks at. It spares `narrow`.
  std::optional<std::vector<size_t>> reads;
  /// What the operator does, for those who translate a flow and do not run it. It may be empty.
  std::any description;

  /// Called once before the first batch, when the whole package has passed its checks: opens what the node writes.
  virtual void start() {}
  virtual void process(Work& /*work*/) const {}
  virtual void in_order(Work& /*work*/) {}
  /// The lanes of one batch run at once, so they must not change `work`.
  virtual void in_lane(const Work& /*work*/, size_t /*lane*/) {}
  virtual void complete(Work& /*work*/) const {}
  virtual void resume(Work& /*work*/) const {}

  virtual std::unique_ptr<Operator> conclude() { return nullptr; }
  /// Called until it gives null, each time when all rows of the source before have gone through. A source may refer to
  /// this operator, and its faults are the node's.
  virtual std::unique_ptr<Source> drain();

  /// Given what is read of the regular output, clears in `input` the columns that this node can do without.
  virtual void narrow(const Usage& output, Usage& input) const {
    if (!reads) return;
    std::copy_n(output.begin(), input.size(), input.begin());
    for (const size_t column : *reads) input[column] = true;
  }
  virtual void narrow_reference(Usage& /*reference*/) const {}

  virtual Source* as_source() { return nullptr; }
};

/// About how much a source should put in one chunk.
struct ChunkSize {
  size_t rows;
  size_t bytes;
};

/// Makes batches: `cut` marks out a chunk, and the other steps decode it.
class Source : public Operator {
 public:
  using Operator::Operator;

  /// The columns of `Work::input`, which error rows start with.
  Schema records;
  /// Set before `start`. A column that is not read, and whose values cannot be at fault, may be pruned.
  Usage wanted;

  /// Marks out the next chunk, or returns false at the end. One call at a time.
  virtual bool cut(Work& work, ChunkSize size) = 0;

  Source* as_source() final { return this; }
};

inline std::unique_ptr<Source> Operator::drain() { return nullptr; }

/// An operator that carries a `State` from each step of a batch to the next.
template <class State, class Base = Operator>
class Stateful : public Base {
 public:
  using Base::Base;

 protected:
  virtual void process(Work& /*work*/, State& /*state*/) const {}
  virtual void in_order(Work& /*work*/, State& /*state*/) {}
  /// Each lane may change only its own part of the state.
  virtual void in_lane(const Work& /*work*/, State& /*state*/, size_t /*lane*/) {}
  virtual void complete(Work& /*work*/, State& /*state*/) const {}
  virtual void resume(Work& /*work*/, State& /*state*/) const {}

  static State& state_of(Work& work) {
    if (!work.state_) work.state_ = std::make_shared<State>();
    return *static_cast<State*>(work.state_.get());
  }

 private:
  void process(Work& work) const final { process(work, state_of(work)); }
  void in_order(Work& work) final { in_order(work, state_of(work)); }
  void in_lane(const Work& work, size_t lane) final { in_lane(work, *static_cast<State*>(work.state_.get()), lane); }
  void complete(Work& work) const final { complete(work, state_of(work)); }
  void resume(Work& work) const final { resume(work, state_of(work)); }
};

/// A source whose `cut` describes a chunk in a `State`.
template <class State>
class StatefulSource : public Stateful<State, Source> {
 public:
  using Stateful<State, Source>::Stateful;

 protected:
  virtual bool cut(State& state, ChunkSize size) = 0;

 private:
  bool cut(Work& work, ChunkSize size) final { return cut(this->state_of(work), size); }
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
