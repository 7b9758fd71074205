#pragma once

#include "components/formats/odbc/description.hpp"
#include "components/formats/odbc/prepared_query.hpp"
#include "components/formats/odbc/row_reader.hpp"
#include "core/operator/spool.hpp"

namespace rowturn {

/// A query with the values for its marks, and the columns that it gives.
struct Query {
  std::string label;  ///< for messages
  std::string sql;
  std::vector<Constant> values;
  SqlColumns columns;
  std::optional<TableName> table;
  std::vector<described::SortKey> order;
};

/// The rows of a source, as `RowReader` gives them.
class QueryResult {
 public:
  QueryResult(std::unique_ptr<Connection> on, Query of_query, Context& context)
      : connection(std::move(on)), query(std::move(of_query)), context_(context), spool_(context) {}

  /// Executes the query, unless it has been.
  void open(const Usage& wanted);
  /// About `rows` rows; none at the end.
  Batch fetch(size_t rows);
  /// Takes all the rows out of the database now, and keeps them for `fetch`.
  void read_ahead();

  const std::unique_ptr<Connection> connection;
  const Query query;

 private:
  Batch fetch_from_database(size_t rows);

  Context& context_;
  std::optional<PreparedQuery> statement_;
  std::optional<RowReader> reader_;
  Spool spool_;
  std::deque<SpooledBatch> kept_;
};

}  // namespace rowturn
