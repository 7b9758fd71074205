#include "components/components.hpp"

namespace rowturn {

Registry light_components() {
  Registry registry;
  for (const auto add :
       {add_aggregate, add_csv_sink, add_csv_source, add_denormalize, add_derive, add_fill_down, add_filter,
        add_fixed_width_source, add_inline_source, add_join, add_jsonl_sink, add_jsonl_source, add_lookup, add_pivot,
        add_select, add_sort, add_split, add_union, add_unpivot}) {
    add(registry);
  }
  return registry;
}

}  // namespace rowturn
