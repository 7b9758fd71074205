#include "components/shared/grouping/description.hpp"
#include "components/shared/grouping/layout.hpp"

namespace rowturn {
namespace {

described::Grouping description_of(const Layout& layout, InputOrder order) {
  const auto keys_end = layout.heads.begin() + static_cast<ptrdiff_t>(layout.key_count);
  described::Grouping grouping{
      {layout.heads.begin(), keys_end}, {keys_end, layout.heads.end()}, layout.on, layout.listed_keys};
  std::vector<std::vector<size_t>> slot_at;  // by measure, then by position
  for (const Measure& measure : layout.measures) {
    grouping.measures.push_back({{measure.value, measure.as}, measure.aggregate, measure.fill});
    std::vector<size_t>& slots = slot_at.emplace_back(measure.width);
    for (size_t slot = 0; slot < measure.position_of_slot.size(); ++slot) {
      if (const Row position = measure.position_of_slot[slot]; position != kNoRow) slots[position] = slot;
    }
  }
  for (const Layout::Cell& cell : layout.cells)
    grouping.cells.push_back({cell.measure, slot_at[cell.measure][cell.position]});
  grouping.by_runs = order == InputOrder::runs;
  grouping.checks_order = order == InputOrder::sorted;
  return grouping;
}

}  // namespace

std::unique_ptr<Operator> make_grouping(Layout layout, InputOrder order, Context& context) {
  std::any description =
      layout.folding.any() ? std::any(described::Untranslatable{"ignore_in_keys"}) : description_of(layout, order);
  auto made = order == InputOrder::unsorted
                  ? make_hashed_grouping(std::move(layout), context)
                  : make_sorted_grouping(std::move(layout), order == InputOrder::sorted, context);
  made->description = std::move(description);
  return made;
}

}  // namespace rowturn
