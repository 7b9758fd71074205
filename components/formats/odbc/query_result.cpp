#include "components/formats/odbc/query_result.hpp"

#include <fmt/ranges.h>

#include "components/formats/odbc/packed_rows.hpp"

namespace rowturn {
namespace {

/// The query, giving its values in the form that is read.
std::string for_reading(const Query& query, const Usage& needed, const Product& product) {
  if (!product.packs_rows && product.exact_text == "{0}") return query.sql;
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const bool is_needed : needed) {
    const std::string& name = names.emplace_back(fmt::format("c{}", names.size()));
    const std::string_view value = query.columns[values.size()].type.is_binary() ? "{0}" : product.exact_text;
    values.push_back(is_needed ? fmt::format(fmt::runtime(value), name) : "NULL");
  }
  return fmt::format(
      "SELECT {}{}{} FROM (WITH rowturn_rows({}) AS (\n{}\n) SELECT * FROM rowturn_rows) AS rowturn_rows",
      product.packs_rows ? "ROW(" : "", fmt::join(values, ", "), product.packs_rows ? ")" : "", fmt::join(names, ", "),
      query.sql);
}

}  // namespace

void QueryResult::open(const Usage& wanted) {
  if (statement_) return;
  const Product& product = connection->product();
  explained("cannot read " + query.label, [&] {
    statement_.emplace(*connection, for_reading(query, wanted, product), query.values);
    if (!statement_->execute()) fail("cannot read {}: it gave no result", query.label);
    if (product.packs_rows) {
      reader_.emplace(*statement_, SqlColumns{packed_column(wanted.size())}, Usage{true});
    } else {
      reader_.emplace(*statement_, query.columns, wanted);
    }
  });
}

Batch QueryResult::fetch(size_t rows) {
  if (kept_.empty()) return fetch_from_database(rows);
  Batch batch = kept_.front().load();
  kept_.pop_front();
  return batch;
}

void QueryResult::read_ahead() {
  blaming(context_.node, [&] {
    open(Usage(query.columns.size(), true));
    const size_t rows = context_.run.batch_rows;
    for (Batch batch = fetch_from_database(rows); batch.rows > 0; batch = fetch_from_database(rows)) {
      kept_.push_back(spool_.store(batch));
    }
  });
}

Batch QueryResult::fetch_from_database(size_t rows) {
  return explained("cannot read " + query.label, [&] { return reader_->fetch(rows); });
}

}  // namespace rowturn
