// Grouping where the rows of a set stand together. The ordered step only passes the open set from batch to batch: it
// folds a batch's last set into a new table, and hands the table before it to the batch, which fills in the rest.

#include <numeric>

#include "components/shared/grouping/set_history.hpp"
#include "components/shared/grouping/set_table.hpp"

namespace rowturn {
namespace {

/// A batch's runs of equal keys. Positions count along `prepared.keyed`.
struct Runs {
  Prepared prepared;
  Mask changed;
  Rows starts;
  std::optional<SetHistory::Keys> keys;
  bool continues = false;           ///< the first run belongs to the set that was open
  std::unique_ptr<SetTable> table;  ///< starts with that set, if this batch closes it
  Rows duplicates;
};

class SortedGrouping : public Stateful<Runs> {
 public:
  SortedGrouping(Layout layout, bool check, Context& context)
      : Stateful({.ordered = true}), layout_(std::move(layout)), context_(context), reservation_(context.hold()) {
    outputs = {layout_.output};

    if (check) history_.emplace(context);
  }

  void narrow(const Usage& /*output*/, Usage& input) const override { layout_.narrow(input); }

  void process(Work& work, Runs& runs) const override {
    if (work.last) return;
    runs.prepared = layout_.prepare(work.input, work.faults);
    layout_.watch_unmatched(runs.prepared, work);
    const Rows& keyed = runs.prepared.keyed;
    if (keyed.empty()) return;
    const Batch heads = keyed.size() == work.input.rows ? runs.prepared.heads : runs.prepared.heads.take(keyed);
    runs.changed.resize(keyed.size(), 0);
    runs.changed[0] = 1;
    for (const KeyPart& part : layout_.key_parts(heads)) mark_changes(part, runs.changed);
    runs.starts = rows_where(runs.changed);
    const Batch firsts = heads.take(runs.starts);
    runs.keys.emplace(encode_keys(layout_.key_parts(firsts), firsts.rows), firsts.origins);
  }

  void in_order(Work& work, Runs& runs) override {
    if (work.last) {
      if (history_) history_->finish();
      if (!open_ && layout_.has_set_for_no_rows) {
        open_ = std::make_unique<SetTable>(layout_);
        open_->open_without_rows();
      }
      runs.table = std::move(open_);
      reservation_.set(0);
    }
    if (!runs.keys) return;
    if (history_) history_->add(*runs.keys, open_ ? std::optional<std::string_view>(open_key_) : std::nullopt);
    runs.continues = open_ && open_key_ == runs.keys->first();
    open_key_ = runs.keys->last();

    const auto tail = std::span<const Row>(runs.prepared.keyed).subspan(runs.starts.back());
    if (!runs.continues || runs.starts.size() > 1) {
      runs.table = std::exchange(open_, std::make_unique<SetTable>(layout_));
      open_->open(runs.prepared, tail.first(1));
    }
    open_->fold(runs.prepared, tail, Rows(tail.size(), 0), work.faults, runs.duplicates);
    reservation_.set(open_->bytes());
    if (reservation_.bytes() > std::max(context_.run.memory_limit, Context::kWorkingMemory))
      context_.fail_for_memory("one set");
  }

  void complete(Work& work, Runs& runs) const override {
    give_closed_sets(work, runs);
    layout_.report_duplicates(runs.prepared, std::move(runs.duplicates), work.faults);
  }

  void give_closed_sets(Work& work, Runs& runs) const {
    const size_t before_tail = runs.starts.empty() ? 0 : runs.starts.back();
    if (!runs.table && before_tail == 0) return;
    SetTable& table = runs.table ? *runs.table : *(runs.table = std::make_unique<SetTable>(layout_));
    if (before_tail > 0) {
      const Rows& keyed = runs.prepared.keyed;
      runs.changed[0] = runs.continues ? 0 : 1;
      Rows sets(before_tail);
      std::inclusive_scan(runs.changed.begin(), runs.changed.begin() + before_tail, sets.begin(), std::plus<Row>(),
                          static_cast<Row>(table.size()) - 1);
      Rows firsts(std::span<const Row>(runs.starts.begin() + (runs.continues ? 1 : 0), runs.starts.end() - 1));
      for (Row& first : firsts) first = keyed[first];
      table.open(runs.prepared, firsts);
      table.fold(runs.prepared, {keyed.data(), before_tail}, sets, work.faults, runs.duplicates);
    }
    layout_.emit(table.rows(0, table.size()), work, context_);
  }

 private:
  Layout layout_;
  Context& context_;
  std::optional<SetHistory> history_;
  std::unique_ptr<SetTable> open_;
  std::string open_key_;
  MemoryReservation reservation_;
};

}  // namespace

std::unique_ptr<Operator> make_sorted_grouping(Layout layout, bool check, Context& context) {
  return std::make_unique<SortedGrouping>(std::move(layout), check, context);
}

}  // namespace rowturn
