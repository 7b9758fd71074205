#pragma once

#include "components/formats/odbc/parameters.hpp"
#include "core/options/types.hpp"

namespace rowturn {

/// A query, prepared and with its values bound.
class PreparedQuery : public Statement {
 public:
  PreparedQuery(const Connection& on, std::string_view sql, const std::vector<Constant>& values);

  /// Goes past the counts of statements that give no rows. Returns whether a result with columns follows them.
  bool execute() const;

 private:
  std::vector<ParameterArray> arrays_;
};

/// A null is an empty text.
using AnswerRow = std::vector<std::string>;

/// The few rows of one of our own queries; none for an empty query.
std::vector<AnswerRow> ask(const Connection& connection, std::string_view sql,
                           const std::vector<std::string>& values = {});
/// The same for one of the `CatalogQueries` about a table.
std::vector<AnswerRow> ask_about(const TableName& table, const Connection& connection, std::string_view sql);

}  // namespace rowturn
