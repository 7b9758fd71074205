#pragma once

#include "components/shared/expression/value.hpp"
#include "pipelines/sql/phrases.hpp"

namespace rowturn::sql {

/// A column, constant or SSIS expression over `input`, as SQL.
Sql value_sql(const BoundValue& value, const Schema& input, const Phrases& phrases, const Json& parameters);

/// YEAR, MONTH, DAY, DATEPART, DATEADD or DATEDIFF.
Sql date_function(const std::string& name, const std::vector<Sql>& arguments, const Phrases& phrases);

// These add the engine's checks to `phrases.checks`.
void check_operation(const std::string& symbol, const std::vector<Sql>& operands, const Sql& result,
                     const Phrases& phrases);
void check_arguments(const std::string& function, const std::vector<Sql>& arguments, const Phrases& phrases);
void check_result(const std::string& function, const std::vector<Sql>& arguments, const Sql& result,
                  const Phrases& phrases);

}  // namespace rowturn::sql
