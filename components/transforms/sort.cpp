#include "components/components.hpp"
#include "components/shared/grouping/key_options.hpp"
#include "components/shared/sorting/sorter.hpp"
#include "components/shared/sql/description.hpp"
#include "core/convert/keys.hpp"

namespace rowturn {
namespace {

enum class NullsAt : uint8_t { last, first };

std::span<const std::string_view> choices(NullsAt) {
  static constexpr auto kNames = std::to_array<std::string_view>({"last", "first"});
  return kNames;
}

struct SortKey {
  std::string column;
  bool descending = false;
  NullsAt nulls = NullsAt::last;

  void declare(Options& options) {
    options.required("column", column, "The column to order by.");
    options.optional("descending", descending, "Puts the largest first.");
    options.optional("nulls", nulls, "Where nulls go, in either direction.");
    options.shorthand("column");
  }
};

class Sorting : public Stateful<Batch> {
 public:
  Sorting(const std::vector<SortKey>& by, bool distinct, KeyFolding folding, Binding& binding)
      : Stateful({.ordered = true, .streams = false, .drains = true}), sorter_(binding.context), distinct_(distinct) {
    outputs = {binding.input()};

    reads.emplace();
    described::Sort sort{.distinct = distinct};
    for (const SortKey& key : by) {
      binding.attempt("by", [&] {
        const Field& field = binding.input()[reads->emplace_back(binding.input().column(key.column))];
        require_declared(field, "sort by");
        parts_.push_back({nullptr, field.type, key.descending, key.nulls == NullsAt::first, folding});
        using enum described::SortKey::Nulls;
        sort.keys.push_back({reads->back(), key.descending, parts_.back().nulls_first ? first : last});
      });
    }
    description = folding.any() ? std::any(described::Untranslatable{"ignore_in_keys"}) : std::any(std::move(sort));
  }

  void process(Work& work, Batch& keyed) const override {
    std::vector<KeyPart> parts = parts_;
    for (size_t i = 0; i < parts.size(); ++i) parts[i].column = work.input.columns[(*reads)[i]];
    keyed = work.input.compact();
    keyed.columns.push_back(encode_keys(parts, keyed.rows));
  }

  void in_order(Work& /*work*/, Batch& keyed) override { sorter_.add(std::move(keyed)); }
  std::unique_ptr<Source> drain() override {
    if (std::exchange(drained_, true)) return nullptr;
    return sorter_.read([this](const Sorter::Slice& slice, Work& work) {
      work.outputs[0] = distinct_ ? slice.distinct_rows() : slice.rows();
      work.dropped = slice.size() - work.outputs[0].rows;
    });
  }

 private:
  Sorter sorter_;
  bool distinct_;
  bool drained_ = false;
  std::vector<KeyPart> parts_;
};

class Sort : public Component {
 public:
  void declare(Options& options) override {
    options.required("by", by_, "The columns to order by, each a name or an object.");
    options.optional("distinct", distinct_, "Keeps only the first row of each key.");
    key_options_.declare(options);
  }

  void check() const override {
    if (by_.empty()) refuse("by: give at least one column");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<Sorting>(by_, distinct_, key_options_.folding(), binding);
  }

 private:
  std::vector<SortKey> by_;
  bool distinct_ = false;
  KeyOptions key_options_;
};

}  // namespace

void add_sort(Registry& registry) {
  registry.add<Sort>("sort", Inputs::one, "A stable sort that spills past the memory limit.");
}

}  // namespace rowturn
