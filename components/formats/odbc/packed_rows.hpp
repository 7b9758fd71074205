#pragma once

#include "components/formats/odbc/catalog.hpp"

// PostgreSQL's driver allocates and converts for every value, and changes some: 44 BC becomes AD 44, infinity the year
// 9999, a UUID capitals. It passes a whole row, as one value of the type `record`, on untouched and in half the time.

namespace rowturn {

/// The one column that holds rows of `columns` values.
SqlColumn packed_column(size_t columns);

/// Splits texts such as `(1,,"a ""b""")` into a column of texts, or of binaries, for each of `columns`.
std::vector<Column> unpack_rows(const Column& packed, const SqlColumns& columns);

}  // namespace rowturn
