#include "components/lookup/lookup_table.hpp"

#include "components/description.hpp"
#include "core/data/key_index.hpp"
#include "core/data/keys.hpp"
#include "core/text/convert.hpp"
#include "core/text/format.hpp"

namespace rowturn {
namespace {

using Side = size_t LookupPlan::Key::*;

/// The reference's rows, by key.
struct LookupTable {
  LookupPlan plan;
  Holding holding;
  KeyIndex index;
  RawVector<RowRef> places;  ///< of each key's row
  std::vector<ChunkedColumn> columns;

  const Schema& schema(Side side) const { return side == &LookupPlan::Key::input ? plan.input : plan.reference; }

  Column keys_of(const Batch& batch, Side side) const {
    std::vector<KeyPart> parts;
    for (const auto& key : plan.keys)
      parts.push_back({.column = widen(batch.columns[key.*side], schema(side)[key.*side].type, key.type),
                       .type = key.type,
                       .folding = plan.folding});
    return identify_keys(parts, batch.rows);
  }

  std::string describe(const Batch& batch, Side side, size_t row) const {
    std::string text;
    for (const auto& key : plan.keys) {
      text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", plan.reference[key.reference].name,
                          show(batch.columns[key.*side], schema(side)[key.*side].type, row));
    }
    return text;
  }

  void probe(Work& work) const {
    const Rows found = index.find(keys_of(work.input, &LookupPlan::Key::input));
    RawVector<RowRef> refs(found.size());
    for (size_t row = 0; row < found.size(); ++row) {
      refs[row] = found[row] == kNoRow ? RowRef() : places[found[row]];
      if (found[row] != kNoRow) continue;
      work.faults.add(row, Code::no_match, plan.input[plan.keys[0].input].name, [&] {
        return "the reference has no row with " + describe(work.input, &LookupPlan::Key::input, row);
      });
    }
    std::vector<Column> joined = work.input.columns;
    for (const ChunkedColumn& column : columns) joined.push_back(column.gather(refs));
    work.emit(std::move(joined));
  }
};

struct Notes {
  std::optional<HashedKeys> keys;
  Rows rows;
  std::vector<Column> columns;
};

class LookupIndexer : public Stateful<Notes> {
 public:
  LookupIndexer(LookupPlan plan, Schema output, Context& context)
      : Stateful({.ordered = true, .builds = true}),
        table_(std::make_shared<LookupTable>(std::move(plan), context.hold())),
        context_(context) {
    outputs = {std::move(output)};

    description = table_->plan.folding.any() ? Description(described::Untranslatable{"ignore_in_keys"})
                                             : Description(table_->plan);
    for (const Picked& added : table_->plan.added)
      table_->columns.emplace_back(table_->plan.reference[added.column].type);
  }

  void process(Work& work, Notes& notes) const override {
    notes.keys.emplace(table_->keys_of(work.input, &LookupPlan::Key::reference));
    // Null matches nothing, so such a row never enters the index.
    Mask whole(work.input.rows, 1);
    for (const auto& key : table_->plan.keys) {
      std::ranges::transform(whole, valid_mask(work.input.columns[key.reference]), whole.begin(), std::bit_and());
    }
    notes.rows = rows_where(whole);
    for (const Picked& added : table_->plan.added) notes.columns.push_back(compact(work.input.columns[added.column]));
  }

  void in_order(Work& work, Notes& notes) override {
    Rows firsts;
    table_->index.insert(*notes.keys, notes.rows, firsts);
    if (firsts.size() < notes.rows.size() && !table_->plan.first_wins) {
      const Row row = *std::ranges::mismatch(notes.rows, firsts).in1;
      fail(R"({}: the reference has a second row with {}; to use the first, set "duplicates": "first")",
           context_.run.origins.describe(work.input.origins[row]),
           table_->describe(work.input, &LookupPlan::Key::reference, row));
    }
    if (firsts.empty()) return;
    uint32_t chunk = 0;
    size_t bytes = table_->index.bytes() + table_->places.bytes();
    for (size_t i = 0; i < notes.columns.size(); ++i) {
      chunk = table_->columns[i].add(notes.columns[i]);
      bytes += table_->columns[i].bytes();
    }
    for (const Row row : firsts) table_->places.push_back({chunk, row});
    table_->holding.set(bytes);
    if (bytes > std::max(context_.run.memory_limit, Context::kWorkingMemory)) context_.fail_for_memory("the reference");
  }

  std::unique_ptr<Operator> conclude() override {
    return row_wise(outputs[0], [table = table_](Work& work) { table->probe(work); });
  }

 private:
  std::shared_ptr<LookupTable> table_;
  Context& context_;
};

}  // namespace

std::unique_ptr<Operator> make_lookup(LookupPlan plan, Schema output, Context& context) {
  return std::make_unique<LookupIndexer>(std::move(plan), std::move(output), context);
}

}  // namespace rowturn
