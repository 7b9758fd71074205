#pragma once

#include <deque>

#include "core/data/packing.hpp"
#include "core/operator/context.hpp"
#include "core/operator/operator.hpp"

namespace rowturn {

struct ScratchFile;

/// A batch that has been put aside, in memory or in a scratch file.
class SpooledBatch {
 public:
  /// Safe on any thread, and any number of times.
  Batch load() const;
  size_t rows() const { return batch_.rows; }
  size_t byte_size() const { return byte_size_; }

 private:
  friend class Spool;
  Batch batch_;
  size_t byte_size_ = 0;
  MemoryReservation reservation_;
  std::shared_ptr<const ScratchFile> file_;
  ForeignTypes foreign_;
  size_t offset_ = 0;
  size_t size_ = 0;
};

/// Where everything that must wait goes: to memory while half of the limit is free, then to a scratch file.
/// The file has no name, and is gone with the last batch in it. Safe on any thread.
class Spool {
 public:
  explicit Spool(Context& context) : context_(context) {}
  SpooledBatch store(const Batch& batch);
  /// Skips memory.
  SpooledBatch spill(const Batch& batch);

 private:
  Context& context_;
  std::mutex mutex_;
  std::weak_ptr<ScratchFile> file_;
};

/// Cuts stored batches into pieces, in order, and lets go of each.
class SpoolReader {
  struct Shared;

 public:
  class Piece {
   public:
    /// Safe on any thread.
    Batch load() const;

   private:
    friend class SpoolReader;
    std::shared_ptr<Shared> whole_;
    size_t first_ = 0;
    size_t count_ = 0;
  };

  explicit SpoolReader(std::deque<SpooledBatch> batches) : batches_(std::move(batches)) {}
  /// False at the end.
  bool cut(Piece& piece, size_t rows);

 private:
  std::deque<SpooledBatch> batches_;
  std::shared_ptr<Shared> current_;
  size_t next_row_ = 0;
};

/// Gives stored batches again.
class Replay : public StatefulSource<SpoolReader::Piece> {
 public:
  explicit Replay(std::deque<SpooledBatch> batches) : reader_(std::move(batches)) {}

 private:
  bool cut(SpoolReader::Piece& piece, ChunkSize size) override { return reader_.cut(piece, size.rows); }
  void process(Work& work, SpoolReader::Piece& piece) const override { work.outputs[0] = piece.load(); }

  SpoolReader reader_;
};

}  // namespace rowturn
