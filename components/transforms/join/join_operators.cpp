// The three operators of a join: the one that builds, and those that it yields for a reference in memory or spilled.

#include <ranges>

#include "components/transforms/join/join_options.hpp"
#include "components/transforms/join/spilled_join.hpp"

namespace rowturn {
namespace {

using SharedPlan = std::shared_ptr<const JoinPlan>;

template <class State>
class JoinOperator : public Stateful<State> {
 protected:
  JoinOperator(Traits of_operator, SharedPlan of_join, Context& of_node)
      : Stateful<State>(of_operator), plan(std::move(of_join)), context(of_node) {
    this->outputs = {plan->output};
  }

  void narrow(const Usage& output, Usage& input) const override {
    std::copy_n(output.begin(), input.size(), input.begin());
    plan->mark_read(JoinPlan::Side::input, input);
  }

  void narrow_reference(Usage& reference) const override {
    reference.assign(reference.size(), false);
    plan->mark_read(JoinPlan::Side::reference, reference);
  }

  SharedPlan plan;
  Context& context;
};

/// Gives `count` chunks, each made by a function of its number.
class NumberedChunks : public StatefulSource<size_t> {
 public:
  NumberedChunks(size_t count, std::function<void(size_t, Work&)> give) : count_(count), give_(std::move(give)) {}

 private:
  bool cut(size_t& number, ChunkSize /*size*/) override {
    number = next_++;
    return number < count_;
  }
  void process(Work& work, size_t& number) const override { give_(number, work); }

  size_t count_;
  std::function<void(size_t, Work&)> give_;
  size_t next_ = 0;
};

class ProbingJoin : public JoinOperator<std::optional<JoinTable::Probe>> {
 public:
  ProbingJoin(const SharedPlan& of_join, std::unique_ptr<JoinTable> table, Context& of_node)
      : JoinOperator({.drains = of_join->kind == JoinKind::full}, of_join, of_node), table_(std::move(table)) {}

 private:
  void process(Work& work, std::optional<JoinTable::Probe>& probe) const override {
    probe.emplace(*table_, work.input);
    resume(work, probe);
  }

  void resume(Work& work, std::optional<JoinTable::Probe>& probe) const override {
    JoinTable::Pairs pairs = probe->next(plan->keeps_unmatched_input());
    work.has_more = !probe->is_done();
    if (pairs.second_match)
      fail("{}",
           plan->describe_second_match(work.input, JoinPlan::Side::input, *pairs.second_match, context.run.origins));
    if (!plan->keeps_unmatched_input()) work.dropped = pairs.unmatched;
    if (plan->kind == JoinKind::full) table_->mark_matched(pairs.matches);
    if (plan->kind == JoinKind::anti) {
      work.dropped = pairs.rows.size() - pairs.unmatched;
      pairs.keep_if([](Row, RowRef match) { return match.row == kNoRow; });
    }
    if (plan->is_lookup && pairs.unmatched > 0) {
      pairs.keep_if([&](Row row, RowRef match) {
        if (match.row == kNoRow) plan->report_miss(work.input, row, work.faults);
        return !work.faults.removes(row);
      });
    }
    const bool each_row_once =
        std::ranges::equal(pairs.rows, std::views::iota(Row{0}, static_cast<Row>(work.input.rows)));
    work.outputs[0] =
        plan->joined(each_row_once ? work.input : work.input.take(pairs.rows), table_->added_columns(pairs.matches));
  }

  std::unique_ptr<Source> drain() override {
    if (std::exchange(drained_, true)) return nullptr;
    return std::make_unique<NumberedChunks>(table_->chunks().size(), [this](size_t chunk, Work& work) {
      work.outputs[0] = plan->without_input(table_->unmatched_rows(chunk));
    });
  }

  std::unique_ptr<JoinTable> table_;
  bool drained_ = false;
};

class SpillingJoin : public JoinOperator<std::optional<HashedKeys>> {
 public:
  SpillingJoin(const SharedPlan& of_join, std::unique_ptr<SpilledJoin> spilled, Context& of_node)
      : JoinOperator({.ordered = true, .streams = false, .drains = true}, of_join, of_node),
        spilled_(std::move(spilled)) {}

 private:
  void process(Work& work, std::optional<HashedKeys>& keys) const override {
    keys.emplace(plan->keys_of(work.input, JoinPlan::Side::input));
  }

  void in_order(Work& work, std::optional<HashedKeys>& keys) override {
    spilled_->add(JoinPlan::Side::input, work.input, *keys);
  }

  std::unique_ptr<Source> drain() override {
    ++drains_;
    if (drains_ == 1) return spilled_->join();
    if (drains_ > 2) return nullptr;
    return std::make_unique<NumberedChunks>(1, [this](size_t, Work& work) { work.dropped = spilled_->dropped(); });
  }

  std::unique_ptr<SpilledJoin> spilled_;
  int drains_ = 0;
};

class JoinBuilder : public JoinOperator<std::optional<JoinTable::Chunk>> {
 public:
  JoinBuilder(const SharedPlan& of_join, Context& of_node)
      : JoinOperator({.ordered = true, .builds = true, .drains = of_join->kind == JoinKind::full}, of_join, of_node),
        table_(std::make_unique<JoinTable>(*plan, context)) {}

 private:
  void process(Work& work, std::optional<JoinTable::Chunk>& chunk) const override {
    if (!work.last) chunk.emplace(work.input, *plan);
  }

  void in_order(Work& /*work*/, std::optional<JoinTable::Chunk>& chunk) override {
    if (!chunk) return;
    if (spilled_) return spilled_->add(JoinPlan::Side::reference, chunk->rows, chunk->keys);
    const std::optional<Row> repeated = table_->add(*chunk);
    if (repeated && plan->refuses_second_match() && plan->ranges.empty()) {
      fail("{}", plan->describe_second_match(chunk->rows, JoinPlan::Side::reference, *repeated, context.run.origins));
    }
    if (table_->bytes() > context.allowance() / 4 * 3) spill();
  }

  void spill() {
    context.log->debug("the reference does not fit in memory, so both sides wait in the spool");
    spilled_ = std::make_unique<SpilledJoin>(*plan, context);
    for (const Batch& rows : table_->chunks())
      spilled_->add(JoinPlan::Side::reference, rows, HashedKeys(plan->keys_of(rows, JoinPlan::Side::reference)));
    table_.reset();
  }

  std::unique_ptr<Operator> conclude() override {
    if (spilled_) return std::make_unique<SpillingJoin>(plan, std::move(spilled_), context);
    table_->finish();
    return std::make_unique<ProbingJoin>(plan, std::move(table_), context);
  }

  std::unique_ptr<JoinTable> table_;
  std::unique_ptr<SpilledJoin> spilled_;
};

}  // namespace

std::unique_ptr<Operator> make_join(JoinPlan plan, Context& context) {
  return std::make_unique<JoinBuilder>(std::make_shared<JoinPlan>(std::move(plan)), context);
}

}  // namespace rowturn
