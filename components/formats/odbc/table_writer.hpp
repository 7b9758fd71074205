#pragma once

#include "components/formats/odbc/inserter.hpp"
#include "components/formats/odbc/transaction.hpp"

namespace rowturn {

/// For each input column, the table's column that takes it.
SqlColumns match_columns(const Schema& input, const SqlTable& table);

/// Puts one sink's batches into its table.
class TableWriter {
 public:
  /// A batch, ready for the driver.
  struct Load {
    std::vector<ParameterValues> columns;
    std::vector<Block> blocks;
  };

  TableWriter(const Destination& destination, Schema input, Context& context);

  /// Creates the table if it is missing.
  void open();
  /// Rejects the rows that would change. Safe on any thread.
  Load lay_out(const Batch& batch, Faults& faults) const;
  /// Rejects the rows that the database refuses or skips.
  void write(Load& load, Faults& faults);

  Transaction& transaction;
  LoadedTable& table;

 private:
  void insert(const Load& load, Block& block, size_t first, size_t count, Faults& faults);
  std::optional<Refusal> find_change(const Load& load, std::span<const Row> rows) const;

  const Destination& destination_;
  Schema input_;
  Context& context_;
  SqlColumns targets_;
  std::optional<Inserter> inserter_;
  bool doomed_ = false;  ///< a refused row is about to fail the run
};

}  // namespace rowturn
