#include "components/files/sink_file.hpp"

namespace rowturn {
namespace {

/// Archives are made of members of a fixed size, so that threads can share the work and the bytes never vary.
constexpr size_t kMemberSize = size_t{1} << 20U;
constexpr size_t kSmallWrite = 16 << 10;

}  // namespace

SinkFile::SinkFile(const OutputPath& path, Run& run)
    : run_(run),
      file_(run.commit.add(std::make_unique<OutputFile>(path.text, path.at_once))),
      compression_(compression_of(path.text)) {}

void SinkFile::write(std::string_view bytes) {
  written_ += bytes.size();
  if (!compression_ && bytes.size() >= kSmallWrite) {
    flush();
    return file_.write(bytes);
  }
  waiting_.append(bytes);
  if (!compression_ && waiting_.size() >= 4 * kSmallWrite) flush();
  if (waiting_.size() >= 4 * run_.threads * kMemberSize) pack(false);
}

void SinkFile::flush() {
  if (compression_) return;
  file_.write(view(waiting_));
  waiting_.clear();
}

void SinkFile::finish() { compression_ ? pack(true) : flush(); }

void SinkFile::pack(bool last) {
  if (!compression_) return;
  const bool partial = last && (waiting_.size() % kMemberSize != 0 || written_ == 0);
  std::vector<Bytes> members(waiting_.size() / kMemberSize + (partial ? 1 : 0));
  run_.parallel_for(members.size(), [&, compression = *compression_](size_t i) {
    members[i] = compress(view(waiting_).substr(i * kMemberSize, kMemberSize), compression);
  });
  for (const Bytes& member : members) file_.write(view(member));
  const size_t packed = std::min(members.size() * kMemberSize, waiting_.size());
  waiting_.resize(std::copy(waiting_.begin() + packed, waiting_.end(), waiting_.begin()) - waiting_.begin());
}

}  // namespace rowturn
