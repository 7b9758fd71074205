#include <fmt/ranges.h>
#include <simdutf.h>

#include "components/components.hpp"
#include "components/formats/odbc/description.hpp"
#include "components/formats/odbc/fine_timestamps.hpp"
#include "components/formats/odbc/packed_rows.hpp"
#include "components/formats/odbc/query_result.hpp"
#include "components/formats/odbc/transaction.hpp"
#include "core/base/unicode.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

struct OrderColumn {
  std::string column;
  bool descending = false;

  void declare(Options& options) {
    options.required("column", column, "The column to order by.");
    options.optional("descending", descending, "Puts the largest first.");
    options.shorthand("column");
  }
};

/// Reports and escapes the texts that are not UTF-8.
Column checked_texts(const Column& column, std::string_view name, Work& work) {
  const Texts texts(column);
  if (simdutf::validate_ascii(texts.all_bytes().data(), texts.all_bytes().size())) return column;
  TextBuilder shown(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    if (is_utf8(texts[row])) {
      shown.add_padded(texts[row], texts.valid[row]);
    } else {
      shown.add(escape_bad_bytes(texts[row]));
      work.faults.add(row, Code::encoding, name, [&] { return quote(texts[row]) + " is not UTF-8"; });
    }
  }
  return std::move(shown).finish();
}

/// See `Product::escapes_texts`.
Column unescaped_texts(const Column& column) {
  const Texts texts(column);
  if (!texts.all_bytes().contains('\1')) return column;
  TextBuilder plain(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    const Json escaped = texts[row].starts_with('\1') ? Json::parse(texts[row].substr(1), nullptr, false) : Json();
    if (escaped.is_string()) {
      plain.add(escaped.get_ref<const std::string&>());
    } else {
      plain.add_padded(texts[row], texts.valid[row]);
    }
  }
  return std::move(plain).finish();
}

class QueryRows : public Source {
 public:
  QueryRows(std::shared_ptr<QueryResult> result, const Types& types, Context& context)
      : Source({.blocks = true}),
        result_(std::move(result)),
        connection_(*result_->connection),
        query_(result_->query),
        next_(context.run.origins.add(query_.label) + 1) {
    const Schema declared = schema_of(query_.columns);
    outputs.resize(1);
    for (const std::optional<TypeSpec>& given : types.of(declared)) {
      const Field& field = declared[specs_.size()];
      const SqlColumn& column = query_.columns[specs_.size()];
      records.add({field.name, RowReader::carrier(column, connection_.product())});
      TypeSpec& spec = specs_.emplace_back(given.value_or(TypeSpec{column.is_fine_moment() ? Type() : field.type}));
      // The database wrote this number, so 1.250 leaves no doubt.
      if (field.type.kind != Kind::string && spec.marks == NumberFormat()) spec.marks.decimal = '.';
      outputs[0].add(spec.field(field.name));
    }
  }

  std::any describe(const ConnectionString& connection) const {
    return described::Scan{connection.text,           query_.table, query_.sql,  query_.values,
                           schema_of(query_.columns), specs_,       query_.order};
  }

  void start() override {
    // A conversion that the package asks for may find a fault, even in a column that nothing reads.
    for (size_t i = 0; i < wanted.size(); ++i) wanted[i] = wanted[i] || specs_[i].type != query_.columns[i].type;
    result_->open(wanted);
  }

  bool cut(Work& work, ChunkSize size) override {
    work.input = result_->fetch(size.rows);
    work.input.origins = Origins(std::exchange(next_, next_ + static_cast<Origin>(work.input.rows)));
    return work.input.rows > 0;
  }

  void process(Work& work) const override {
    if (connection_.product().packs_rows) work.input.columns = unpack_rows(work.input.columns[0], query_.columns);
    std::vector<Column> columns;
    for (Column& fetched : work.input.columns) {
      const size_t i = columns.size();
      const Field& field = records[i];
      if (!wanted[i]) {
        columns.push_back(make_pruned(work.input.rows));
        continue;
      }
      if (field.type.is_text() && connection_.product().escapes_texts) fetched = unescaped_texts(fetched);
      if (field.type.is_text() && !RowReader::reads_wide(connection_))
        fetched = checked_texts(fetched, field.name, work);
      if (query_.columns[i].is_fine_moment() && specs_[i].type.kind == Kind::undeclared) {
        columns.push_back(spell_fine_moments(fetched, work.faults, field.name));
        continue;
      }
      // Converting the text itself lets `types` rescue a value that does not fit the column's own type. But a format,
      // or a number, is asked of the date or the bool that the text stands for.
      const Type& own = query_.columns[i].type;
      const bool as_own =
          own.is_moment() ? !specs_[i].format.empty() : own.kind == Kind::boolean && specs_[i].type.is_number();
      const Column values = as_own ? convert(fetched, field.type, {own}, work.faults, field.name) : fetched;
      columns.push_back(convert(values, as_own ? own : field.type, specs_[i], work.faults, field.name));
    }
    work.emit(std::move(columns));
  }

 private:
  std::shared_ptr<QueryResult> result_;
  const Connection& connection_;
  const Query& query_;
  std::vector<TypeSpec> specs_;
  Origin next_;
};

/// A query may reach any table of its server, and would wait for ever for the rows that a sink has changed in one.
void read_before_sinks_write(const std::shared_ptr<QueryResult>& result, Run& run) {
  for (const PlannedSink& sink : planned_sinks(run)) {
    if (!sink.transaction.connection().shares_server_with(*result->connection)) continue;
    sink.transaction.before_writing([weak = std::weak_ptr(result)] {
      if (const auto unfinished = weak.lock()) unfinished->read_ahead();
    });
  }
}

class OdbcSource : public Component {
 public:
  void declare(Options& options) override {
    options.required("connection", connection_, "The ODBC connection string. It appears in no log or message.");
    options.optional("table", table_, "The table or view to read, as name or schema.name.");
    options.optional("order_by", order_by_, "With table: the columns to order by, each a name or an object.");
    options.optional("query", query_, "A query in place of table, with a ? for each value of bind.");
    options.optional("bind", bind_, "The values for the query's marks.");
    options.optional("types", types_,
                     "Each column's type. Unset, the database's; a number without a scale stays exact text.");
  }

  void check() const override {
    if (table_.has_value() == query_.has_value()) refuse(R"(give one of "table" and "query")");
    if (query_ && !order_by_.empty()) refuse(R"(order_by: it goes with "table"; a query has its own ORDER BY)");
    if (table_ && !bind_.empty()) refuse(R"(bind: it goes with "query")");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    auto connection = std::make_unique<Connection>(connection_, binding.context.run);
    Query query = table_ ? of_table(*table_, *connection) : of_query(*connection);
    const auto result = std::make_shared<QueryResult>(std::move(connection), std::move(query), binding.context);
    if (binding.context.run.executes && result->connection->product().readers_wait_for_writers)
      read_before_sinks_write(result, binding.context.run);
    auto rows = std::make_unique<QueryRows>(result, types_, binding.context);
    rows->description = rows->describe(connection_);
    return rows;
  }

 private:
  Query of_table(const TableName& name, const Connection& connection) const {
    std::optional<SqlTable> table = explained("cannot read table " + name.shown(), [&] {
      return find_table(connection, name, [&] { connection.roll_back(); });
    });
    if (!table) fail("the database has no table {}", name.shown());
    const Schema columns = schema_of(table->columns);
    // Listed, so that a column which is added before the rows are read cannot shift the others.
    std::vector<std::string> names;
    for (const SqlColumn& column : table->columns) names.push_back(connection.name(column.name));
    std::string sql = fmt::format("SELECT {} FROM {}", fmt::join(names, ", "), connection.name(table->name));
    std::vector<described::SortKey> keys;
    for (const OrderColumn& order : order_by_) {
      const size_t column = for_option("order_by", [&] { return columns.column(order.column); });
      sql += fmt::format("{} {}{}", keys.empty() ? " ORDER BY" : ",", names[column], order.descending ? " DESC" : "");
      keys.push_back({column, order.descending, described::SortKey::Nulls::as_in_database});
    }
    return {"table " + table->name.shown(), std::move(sql), {},
            std::move(table->columns),      table->name,    std::move(keys)};
  }

  Query of_query(const Connection& connection) const {
    Query query{"the query", query_.value_or(Verbatim()).text};
    query.sql.erase(query.sql.find_last_not_of("; \t\r\n") + 1);
    for (const Json& value : bind_) query.values.push_back(for_option("bind", [&] { return Constant::of(value); }));
    query.columns = explained("cannot read the query",
                              [&] { return describe_result(PreparedQuery(connection, query.sql, query.values)); });
    if (query.columns.empty()) refuse("query: it gives no columns");
    return query;
  }

  ConnectionString connection_;
  std::optional<TableName> table_;
  std::vector<OrderColumn> order_by_;
  std::optional<Verbatim> query_;
  std::vector<Json> bind_;
  Types types_;
};

}  // namespace

void add_odbc_source(Registry& registry) {
  registry.add<OdbcSource>("odbc_source", Inputs::none, "Reads a table or a query through ODBC.");
}

}  // namespace rowturn
