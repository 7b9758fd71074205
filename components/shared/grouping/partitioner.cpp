#include "components/shared/grouping/partitioner.hpp"

namespace rowturn {

Partitioner::Partitioner(size_t partitions, Spool& spool, const Run& run)
    : spool_(spool),
      most_bytes_(std::clamp(run.memory_limit / 8, size_t{1} << 20U, size_t{6} << 20U)),
      refs_(partitions),
      partitions_(partitions) {}

void Partitioner::add(const Batch& batch, std::span<const Rows> rows) {
  if (std::ranges::all_of(rows, &Rows::empty)) return;
  const uint32_t chunk = waiting_.add(batch);
  for (size_t part = 0; part < refs_.size(); ++part) {
    RawVector<RowRef>& refs = refs_[part];
    refs.resize(refs.size() + rows[part].size());
    std::ranges::transform(rows[part], refs.end() - rows[part].size(), [chunk](Row row) { return RowRef{chunk, row}; });
  }
  if (waiting_.bytes() > most_bytes_) flush();
}

void Partitioner::flush() {
  for (size_t part = 0; part < refs_.size(); ++part) {
    if (!refs_[part].empty())
      partitions_[part].push_back(spool_.store(waiting_.gather(refs_[part], waiting_.columns().size())));
    refs_[part].clear();
  }
  waiting_ = {};
}

std::vector<Partitioner::Partition> Partitioner::finish() {
  flush();
  return std::move(partitions_);
}

}  // namespace rowturn
