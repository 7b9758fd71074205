#include "core/runtime/chunk_sizer.hpp"

namespace rowturn {
namespace {

constexpr size_t kCacheBytes = 256 << 10;
constexpr size_t kHostBytes = 2 << 20;
/// Each column of a batch has a fixed cost, which wide batches need more rows to spread.
constexpr size_t kBytesPerColumn = 1024;
/// Bounds memory when sets suddenly become small, and a pivot's output therefore large.
constexpr double kMostCells = 16 << 20;
constexpr size_t kFirstRows = 1024;
/// What the chunks under way may take beside half of the memory limit.
constexpr size_t kFreeWorkingMemory = size_t{64} << 20U;

}  // namespace

ChunkSizer::ChunkSizer(const Pipeline& pipeline, const Run& run) : batch_rows_(run.batch_rows) {
  std::vector<double> rows_in(pipeline.stages.size(), 1);  // for each row of the source
  double cells = 1;
  size_t width = 1;
  bool ends_at_host = false;
  for (size_t index = 0; index < pipeline.stages.size(); ++index) {
    const Operator& op = *pipeline.stages[index].op;
    const double rows = rows_in[index] * static_cast<double>(op.traits.expansion);
    for (const Stage::Reader& reader : pipeline.stages[index].readers) rows_in[reader.stage] = rows;
    ends_at_host = ends_at_host || op.traits.pays_per_batch;
    if (op.outputs.empty()) continue;
    if (op.traits.streams) width = std::max(width, op.outputs[0].size());
    cells = std::max(cells, rows * static_cast<double>(op.outputs[0].size()));
  }
  const bool among_hosts = ends_at_host && !run.host_inputs.empty();
  target_bytes_ = std::max(among_hosts ? kHostBytes : kCacheBytes, width * kBytesPerColumn);
  most_rows_ = std::clamp(static_cast<size_t>(kMostCells / cells), size_t{1}, run.batch_rows);
  const auto guessed_rows = static_cast<size_t>(static_cast<double>(target_bytes_) / sizeof(int64_t) / cells);
  rows_ = std::min(most_rows_, std::clamp(guessed_rows, size_t{16}, kFirstRows));
  // Two for each thread let one be worked on while the other waits at a gate.
  most_morsels_ =
      std::clamp((kFreeWorkingMemory + run.memory_limit / 2) / largest_batch(), size_t{2}, 2 * run.threads + 1);
}

void ChunkSizer::learn(size_t rows, size_t bytes) {
  if (rows == 0) return;
  const size_t fitting = target_bytes_ * rows / std::max(bytes, rows);
  rows_ = std::clamp(fitting, size_t{1}, std::min(most_rows_, 2 * rows_));
}

size_t ChunkSizer::rows_that_fit(const Batch& batch, size_t bytes, size_t first) const {
  size_t rows = std::min(batch.rows - first, batch_rows_);
  if (bytes <= largest_batch()) return rows;
  rows = std::clamp(batch.rows * (largest_batch() / 2) / bytes, size_t{1}, rows);
  while (rows > 1 && batch.slice(first, rows).byte_size() > largest_batch()) rows /= 2;
  return rows;
}

}  // namespace rowturn
