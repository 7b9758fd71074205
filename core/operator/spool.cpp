#include "core/operator/spool.hpp"

#include "core/io/file.hpp"

namespace rowturn {

struct ScratchFile {
  File file;
  std::atomic<size_t> end = 0;
};

Batch SpooledBatch::load() const {
  if (!file_) return batch_;
  Bytes bytes(size_);
  file_->file.read_at(offset_, bytes);
  Batch batch{unpack_columns(std::move(bytes), rows(), foreign_), rows()};
  batch.origins = Origins(batch.columns.back());
  batch.columns.pop_back();
  return batch;
}

SpooledBatch Spool::store(const Batch& batch) {
  const size_t bytes = batch.byte_size() + batch.rows * sizeof(Origin) + batch.columns.size() * kColumnOverhead;
  if (context_.run.memory.used() + bytes > context_.run.memory_limit / 2) return spill(batch);
  SpooledBatch stored;
  stored.batch_ = batch.compact();
  stored.byte_size_ = batch.byte_size();
  stored.reservation_ = context_.hold();
  stored.reservation_.set(bytes);
  return stored;
}

SpooledBatch Spool::spill(const Batch& batch) {
  std::vector<Column> columns = batch.columns;
  columns.push_back(batch.origins.column(batch.rows));

  SpooledBatch stored;
  stored.batch_.rows = batch.rows;
  stored.byte_size_ = batch.byte_size();
  std::shared_ptr<ScratchFile> scratch;
  {
    const std::scoped_lock lock(mutex_);
    if (scratch = file_.lock(); !scratch) {
      context_.log->debug("spilling to {}", context_.run.scratch.string());
      file_ = scratch = std::make_shared<ScratchFile>(File::create_scratch(context_.run.scratch));
    }
  }
  const Bytes packed = pack_columns(columns, stored.foreign_);
  stored.size_ = packed.size();
  stored.offset_ = scratch->end.fetch_add(stored.size_);
  scratch->file.write_at(stored.offset_, view(packed));
  stored.file_ = std::move(scratch);
  context_.scratch_bytes += stored.size_;
  return stored;
}

/// A stored batch that several chunks share; the first to need it loads it.
struct SpoolReader::Shared {
  SpooledBatch stored;
  std::mutex loading;
  std::optional<Batch> batch;
};

bool SpoolReader::cut(Piece& piece, size_t rows) {
  if (!current_ || next_row_ == current_->stored.rows()) {
    current_.reset();
    if (batches_.empty()) return false;
    current_ = std::make_shared<Shared>(std::move(batches_.front()));
    batches_.pop_front();
    next_row_ = 0;
  }
  const size_t left = current_->stored.rows() - next_row_;
  const size_t count = left < rows + rows / 2 ? left : rows;
  piece.whole_ = current_;
  piece.first_ = std::exchange(next_row_, next_row_ + count);
  piece.count_ = count;
  return true;
}

Batch SpoolReader::Piece::load() const {
  const std::scoped_lock lock(whole_->loading);
  if (!whole_->batch) whole_->batch = whole_->stored.load();
  return whole_->batch->slice(first_, count_);
}

}  // namespace rowturn
