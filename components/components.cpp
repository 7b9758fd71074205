#include "components/components.hpp"

namespace rowturn {

Registry standard_components() {
  Registry registry = light_components();
  for (const auto add : {add_arrow_sink, add_arrow_source, add_excel_source, add_host_sink, add_host_source,
                         add_odbc_sink, add_odbc_source, add_parquet_sink, add_parquet_source}) {
    add(registry);
  }
  return registry;
}

}  // namespace rowturn
