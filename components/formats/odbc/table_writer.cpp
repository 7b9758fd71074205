#include "components/formats/odbc/table_writer.hpp"

#include "components/formats/odbc/fitting.hpp"
#include "components/formats/odbc/prepared_query.hpp"

namespace rowturn {
namespace {

/// The rows' texts as one of PostgreSQL's arrays, without the nulls.
std::string array_literal(const ParameterValues& values, std::span<const Row> rows) {
  std::string literal = "{";
  for (const Row row : rows) {
    const std::optional<std::string_view> text = values.text(row);
    if (!text) continue;
    literal += literal.size() > 1 ? ",\"" : "\"";
    for (const char letter : *text) {
      if (letter == '"' || letter == '\\') literal += '\\';
      literal += letter;
    }
    literal += '"';
  }
  return literal + '}';
}

}  // namespace

SqlColumns match_columns(const Schema& input, const SqlTable& table) {
  const Schema columns = schema_of(table.columns);
  Problems problems;
  SqlColumns targets;
  for (const Field& field : input) {
    const std::optional<size_t> found = columns.find(field.name);
    if (!found) {
      problems.add("table", fmt::format("{} has no column {}{}", table.name.shown(), quote(field.name),
                                        suggest(field.name, columns.names())));
    } else if (std::ranges::count(targets, table.columns[*found].name, &SqlColumn::name) > 0) {
      problems.add("table", fmt::format("two input columns match the table's column {}", quote(columns[*found].name)));
    } else if (table.columns[*found].is_zoned && field.type.kind == Kind::timestamp && !field.type.seconds_ahead) {
      problems.add("table", fmt::format("column {} has a time zone, and the input mixes GETDATE()'s local time with "
                                        "others that count as UTC; use GETUTCDATE()",
                                        quote(columns[*found].name)));
    } else {
      targets.push_back(table.columns[*found]);
    }
  }
  problems.raise();
  return targets;
}

TableWriter::TableWriter(const Destination& destination, Schema input, Context& context)
    : transaction(Transaction::of(destination.connection, context.run)),
      table(transaction.load_order().table_of(destination)),
      destination_(destination),
      input_(std::move(input)),
      context_(context) {}

void TableWriter::open() {
  explained(destination_.failure(), [&] {
    transaction.start_writing();
    std::optional<SqlTable> found = transaction.find(destination_.table);
    if (!found) {
      transaction.create(destination_.table, input_);
      context_.log->info("creating table {}", destination_.table.shown());
      found = transaction.find(destination_.table);
    }
    if (!found) fail("{}: it was created, and cannot be found", destination_.failure());
    add_limits_of_storage(*found, transaction.connection());
    targets_ = match_columns(input_, *found);
    // A key is checked when a statement ends, so what a row may refer to would depend on where statements are cut.
    const bool row_by_row = table.refers_to_itself();
    inserter_.emplace(transaction.connection(), found->name, targets_, row_by_row);
  });
}

TableWriter::Load TableWriter::lay_out(const Batch& batch, Faults& faults) const {
  Load load;
  if (batch.rows == 0) return load;
  for (size_t i = 0; i < targets_.size(); ++i) {
    load.columns.push_back(fit(batch.columns[i], input_[i], targets_[i], transaction.connection(), faults));
  }
  load.blocks = inserter_->lay_out(load.columns, faults.surviving_rows(batch.rows));
  return load;
}

void TableWriter::write(Load& load, Faults& faults) {
  const std::scoped_lock turn(transaction.turn);
  explained(destination_.failure(), [&] {
    for (Block& block : load.blocks) insert(load, block, 0, block.rows.size(), faults);
  });
}

/// Drivers disagree on what they say about each row of an array, so one that fails is undone and halved.
void TableWriter::insert(const Load& load, Block& block, size_t first, size_t count, Faults& faults) {
  if (doomed_) return;
  const std::optional<Refusal> refusal = transaction.attempt([&]() -> std::optional<Refusal> {
    if (auto change = find_change(load, std::span(block.rows).subspan(first, count))) return change;
    if (inserter_->insert(block, first, count) >= count || destination_.allow_skips) return std::nullopt;
    return Refusal{R"(the database skipped the row; if a trigger or rule is meant to, set "allow_skips")"};
  });
  if (!refusal) return;
  if (count > 1) {
    insert(load, block, first, count / 2, faults);
    insert(load, block, first + count / 2, count - count / 2, faults);
    return;
  }
  faults.add(block.rows[first], Code::rejected, refusal->column, [&] { return refusal->message; });
  doomed_ = faults.policy()[Code::rejected] == Disposition::fail;
}

/// Only the database can tell what it would make of the text of an interval or an array.
std::optional<Refusal> TableWriter::find_change(const Load& load, std::span<const Row> rows) const {
  for (size_t i = 0; i < targets_.size(); ++i) {
    if (targets_[i].changes_if.empty()) continue;
    const std::vector<AnswerRow> changed =
        ask(transaction.connection(),
            fmt::format("SELECT v FROM unnest(CAST(? AS text[])) v WHERE {} LIMIT 1", targets_[i].changes_if),
            {array_literal(load.columns[i], rows)});
    if (!changed.empty())
      return Refusal{would_change(quote(changed[0][0]), "the column's type holds less"), input_[i].name};
  }
  return std::nullopt;
}

}  // namespace rowturn
