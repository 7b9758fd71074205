#pragma once

#include "core/operator/spool.hpp"

namespace rowturn {

/// A stable sort of any size. The last column of each batch is its key, from `encode_keys`.
///
/// Past the memory limit, sorted runs go to the spool in small blocks. They come back a window at a time: the blocks
/// with the lowest first keys are loaded, and their rows below the next block's first key are sorted in memory.
class Sorter {
  struct Window;

 public:
  /// Some rows of the result, to be gathered on any thread.
  class Slice {
   public:
    size_t size() const { return refs_.size(); }
    /// Without the key.
    Batch rows() const;
    /// Without the key, and without the rows whose key is that of the row above.
    Batch distinct_rows() const;

   private:
    friend class Sorter;
    std::shared_ptr<const Window> window_;
    std::span<const RowRef> refs_;
  };

  explicit Sorter(Context& context) : context_(context), spool_(context), reservation_(context.hold()) {}

  /// Adds rows in any order; one call at a time.
  void add(Batch batch);
  /// Adds rows that are in order, and whose keys no other rows have. Safe on any thread, but not beside `add`.
  void add_sorted(const Batch& batch);

  /// Once all rows are in: a source that calls `give` with each slice of the result.
  std::unique_ptr<Source> read(std::function<void(const Slice&, Work&)> give);

 private:
  struct Block {
    std::string first_key;
    size_t serial;  ///< orders rows with equal keys: by run, and then by block
    SpooledBatch stored;
  };
  struct Loaded {
    size_t serial;
    Batch batch;
  };

  /// Rows in memory, and their order.
  struct Window {
    ChunkedBatch rows;
    RawVector<RowRef> order;
    std::optional<std::string> key_above;  ///< the last of the window before
    MemoryReservation reservation;
  };
  class Reader;

  std::shared_ptr<Window> sorted(std::span<const Batch> batches) const;
  std::shared_ptr<Window> first_window();
  /// Null at the end.
  std::shared_ptr<Window> next_window();
  void spill_run();
  void add_block(const Batch& sorted, size_t serial);
  void load_blocks();
  size_t block_bytes() const;

  Context& context_;
  Spool spool_;
  MemoryReservation reservation_;
  std::vector<Batch> unsorted_;
  size_t runs_ = 0;
  std::mutex mutex_;
  std::deque<Block> blocks_;
  std::vector<Loaded> loaded_;  ///< rows that were loaded, but are not below the next block yet

  std::optional<std::string> last_key_;  ///< of the windows so far
};

}  // namespace rowturn
