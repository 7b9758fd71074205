#pragma once

#include "core/operator/component.hpp"

namespace rowturn {

/// Every component that comes with rowturn.
Registry standard_components();
/// Those that link neither Arrow, ODBC nor libzip, which take a process far longer to load than a small job takes.
Registry light_components();

// Each is defined beside its component, which is otherwise private to its file.
void add_aggregate(Registry& registry);
void add_arrow_sink(Registry& registry);
void add_arrow_source(Registry& registry);
void add_csv_sink(Registry& registry);
void add_csv_source(Registry& registry);
void add_denormalize(Registry& registry);
void add_derive(Registry& registry);
void add_excel_source(Registry& registry);
void add_fill_down(Registry& registry);
void add_filter(Registry& registry);
void add_fixed_width_source(Registry& registry);
void add_host_sink(Registry& registry);
void add_host_source(Registry& registry);
void add_inline_source(Registry& registry);
void add_join(Registry& registry);
void add_jsonl_sink(Registry& registry);
void add_jsonl_source(Registry& registry);
void add_lookup(Registry& registry);
void add_odbc_sink(Registry& registry);
void add_odbc_source(Registry& registry);
void add_parquet_sink(Registry& registry);
void add_parquet_source(Registry& registry);
void add_pivot(Registry& registry);
void add_select(Registry& registry);
void add_sort(Registry& registry);
void add_split(Registry& registry);
void add_union(Registry& registry);
void add_unpivot(Registry& registry);

}  // namespace rowturn
