#include "core/operator/component.hpp"

namespace rowturn {

std::span<const std::string_view> choices(RowScope) {
  static constexpr auto kNames = std::to_array<std::string_view>({"each_row", "each_set", "whole_input"});
  return kNames;
}

const Registry::Entry& Registry::find(const std::string& type) const {
  if (const auto found = entries_.find(type); found != entries_.end()) return found->second;
  if (all_) return all_().find(type);
  std::vector<std::string_view> names;
  for (const auto& entry : entries_) names.emplace_back(entry.first);
  refuse("{}{}", type.empty() ? "is required" : "there is no component " + quote(type), suggest(type, names));
}

}  // namespace rowturn
