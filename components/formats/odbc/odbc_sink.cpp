#include "components/components.hpp"
#include "components/formats/odbc/description.hpp"
#include "components/formats/odbc/table_writer.hpp"
#include "core/operator/spool.hpp"

namespace rowturn {
namespace {

/// Writes rows as they come.
class TableSink : public Stateful<TableWriter::Load> {
 public:
  explicit TableSink(std::shared_ptr<TableWriter> writer)
      : Stateful({.ordered = true, .blocks = true}), writer_(std::move(writer)) {}

  void start() override { writer_->open(); }
  void process(Work& work, TableWriter::Load& load) const override { load = writer_->lay_out(work.input, work.faults); }
  void in_order(Work& work, TableWriter::Load& load) override {
    writer_->write(load, work.faults);
    if (work.last) --writer_->table.unfinished_sinks;
  }
  void complete(Work& work, TableWriter::Load& /*load*/) const override { work.emit(work.input.columns); }

 private:
  std::shared_ptr<TableWriter> writer_;
};

struct KeptPiece {
  SpoolReader::Piece piece;
  TableWriter::Load load;
};

/// Writes the rows that a `ChildSink` has kept. If its parents come later in the flow, the rows are passed on now and
/// written just before the commit.
class KeptRows : public StatefulSource<KeptPiece> {
 public:
  KeptRows(std::shared_ptr<TableWriter> writer, std::deque<SpooledBatch> batches, Context& context)
      : StatefulSource({.ordered = true, .blocks = true}),
        writer_(std::move(writer)),
        reader_(std::move(batches)),
        spool_(context) {
    if (writer_->table.has_whole_parents()) {
      --writer_->table.unfinished_sinks;  // nothing asks before these rows are in
      return;
    }
    postponed_ = std::make_shared<std::vector<SpooledBatch>>();
    writer_->transaction.postpone(writer_->table, [writer = writer_, batches = postponed_, &context] {
      blaming(context.node, [&] {
        for (const SpooledBatch& stored : *batches) write_or_fail(*writer, stored.load(), context.run);
      });
    });
  }

  bool cut(KeptPiece& kept, ChunkSize size) override { return reader_.cut(kept.piece, size.rows); }

  void process(Work& work, KeptPiece& kept) const override {
    work.input = kept.piece.load();
    kept.load = writer_->lay_out(work.input, work.faults);
  }

  void in_order(Work& work, KeptPiece& kept) override {
    if (!postponed_) return writer_->write(kept.load, work.faults);
    // On disk, since the transaction outlives the node's count of memory.
    const Batch fitting = work.faults.survivors(work.input);
    if (fitting.rows > 0) postponed_->push_back(spool_.spill(fitting));
  }

  void complete(Work& work, KeptPiece& /*kept*/) const override { work.emit(work.input.columns); }

 private:
  static void write_or_fail(TableWriter& writer, const Batch& batch, const Run& run) {
    Faults faults;
    TableWriter::Load load = writer.lay_out(batch, faults);
    writer.write(load, faults);
    if (faults.empty()) return;
    const Fault fault = std::move(faults).decisive().front();
    fail(
        "rejected: {}: {}\nTo redirect or ignore such rows, put this node after those that fill the tables it refers "
        "to.",
        run.origins.describe(batch.origins[fault.row]), fault.message);
  }

  std::shared_ptr<TableWriter> writer_;
  SpoolReader reader_;
  Spool spool_;
  std::shared_ptr<std::vector<SpooledBatch>> postponed_;
};

/// Keeps its rows until its input ends, since they refer to a table that the run writes too.
class ChildSink : public Stateful<SpooledBatch> {
 public:
  ChildSink(std::shared_ptr<TableWriter> writer, Context& context)
      : Stateful({.ordered = true, .streams = false, .drains = true}),
        writer_(std::move(writer)),
        context_(context),
        spool_(context) {}

  void start() override { writer_->open(); }
  void process(Work& work, SpooledBatch& stored) const override {
    if (work.input.rows > 0) stored = spool_.store(work.input);
  }
  void in_order(Work& work, SpooledBatch& stored) override {
    if (work.input.rows > 0) batches_.push_back(std::move(stored));
  }
  std::unique_ptr<Source> drain() override {
    if (!writer_) return nullptr;
    return std::make_unique<KeptRows>(std::move(writer_), std::move(batches_), context_);
  }

 private:
  std::shared_ptr<TableWriter> writer_;
  Context& context_;
  mutable Spool spool_;
  std::deque<SpooledBatch> batches_;
};

class OdbcSink : public WritesTable {
 public:
  void declare(Options& options) override {
    options.required("connection", destination.connection,
                     "The ODBC connection string. Sinks that reach one database as one user share a transaction.");
    options.required("table", destination.table, "The table, as name or schema.name. It is created if it is missing.");
    options.optional("mode", destination.mode, "Whether the rows are added to the table's, or replace them.");
    options.optional("allow_skips", destination.allow_skips,
                     "Counts a row as written even if a trigger or rule keeps it out of the table.");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const Schema& input = binding.input();
    if (input.size() == 0) refuse("the input has no columns");
    const described::Insert insert{destination.connection.text, destination.table,
                                   destination.mode == WriteMode::replace,
                                   [this, input, &run = binding.context.run] { return look_up(input, run); }};
    std::unique_ptr<Operator> sink = std::make_unique<Operator>();
    if (binding.context.run.executes) {
      // A wrong password or column must not wait for the hour that a sort before this node may take.
      insert.look_up();
      sink = make_sink(input, binding.context);
    }
    sink->outputs = {input};
    sink->description = insert;
    return sink;
  }

 private:
  std::unique_ptr<Operator> make_sink(const Schema& input, Context& context) const {
    auto writer = std::make_shared<TableWriter>(destination, input, context);
    if (writer->table.parents.empty()) return std::make_unique<TableSink>(std::move(writer));
    return std::make_unique<ChildSink>(std::move(writer), context);
  }

  std::optional<described::Insert::Existing> look_up(const Schema& input, Run& run) const {
    Transaction& transaction =
        *explained(destination.failure(), [&] { return &Transaction::of(destination.connection, run); });
    const auto table = explained(destination.failure(), [&] { return transaction.find(destination.table); });
    // Printed SQL must not empty a table that the run would refuse to.
    transaction.load_order().table_of(destination);
    if (!table) return std::nullopt;
    return {{table->name, schema_of(match_columns(input, *table))}};
  }
};

}  // namespace

void add_odbc_sink(Registry& registry) {
  registry.add_sink<OdbcSink>("odbc_sink", "Writes to a table through ODBC, by column name and in one transaction.");
}

}  // namespace rowturn
