#pragma once

#include "components/formats/odbc/catalog.hpp"
#include "components/formats/odbc/parameters.hpp"

namespace rowturn {

/// Converts a column for the table's column that takes it. Databases round, cut or drop what does not fit without a
/// word, so a value that would not come back the same is reported as `rejected`.
ParameterValues fit(const Column& column, const Field& field, const SqlColumn& target, const Connection& connection,
                    Faults& faults);

/// The message for such a value.
std::string would_change(std::string_view shown, std::string_view reason);

}  // namespace rowturn
