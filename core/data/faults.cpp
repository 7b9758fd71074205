#include "core/data/faults.hpp"

#include <algorithm>

namespace rowturn {

std::span<const std::string_view> choices(Disposition) {
  static constexpr auto kNames = std::to_array<std::string_view>({"ignore", "redirect", "fail"});
  return kNames;
}

const ErrorPolicy& Faults::policy() const {
  static const ErrorPolicy kFailOnAll;
  return policy_ != nullptr ? *policy_ : kFailOnAll;
}

bool Faults::raise_verdict(size_t row, Code code) {
  const ErrorPolicy& rules = policy();
  Verdict verdict = rules[code] == Disposition::fail ? Verdict::failed : Verdict::redirected;
  if (rules[code] == Disposition::ignore) verdict = code >= Code::malformed_row ? Verdict::dropped : Verdict::ignored;
  if (row >= verdicts_.size()) verdicts_.resize(row + 1, Verdict::none);
  const Verdict before = verdicts_[row];
  if (verdict <= before) return false;
  verdicts_[row] = verdict;
  removed_ += static_cast<size_t>(before < Verdict::dropped && verdict >= Verdict::dropped);
  return true;
}

void Faults::clear_removed(Mask& rows) const {
  for (size_t row = 0; row < verdicts_.size(); ++row)
    rows[row] &= static_cast<uint8_t>(verdicts_[row] < Verdict::dropped);
}

Rows Faults::surviving_rows(size_t rows) const {
  if (!removes_any()) return row_range(0, rows);
  Mask kept(rows, 1);
  clear_removed(kept);
  return rows_where(kept);
}

Batch Faults::survivors(Batch batch) const {
  return removes_any() ? batch.take(surviving_rows(batch.rows)) : std::move(batch);
}

std::vector<Fault> Faults::decisive() && {
  const auto not_after = [](const Fault& a, const Fault& b) { return a.row >= b.row; };
  if (std::ranges::adjacent_find(listed_, not_after) == listed_.end()) return std::move(listed_);
  // Each entry for a row was stricter than the one before, so its last one decides.
  std::ranges::reverse(listed_);
  std::ranges::stable_sort(listed_, {}, &Fault::row);
  const auto repeated = std::ranges::unique(listed_, {}, &Fault::row);
  listed_.erase(repeated.begin(), repeated.end());
  return std::move(listed_);
}

}  // namespace rowturn
