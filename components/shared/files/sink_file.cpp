#include "components/shared/files/sink_file.hpp"

#include <unistd.h>

namespace rowturn {
namespace {

/// Archives are made of members of a fixed size, so that threads can share the work and the bytes never vary.
constexpr size_t kMemberSize = size_t{1} << 20U;
constexpr size_t kSmallWrite = 16 << 10;

}  // namespace

SinkFile::SinkFile(const OutputPath& path, Context& context)
    : run_(context.run),
      reservation_(context.hold()),
      file_(run_.commit.add(std::make_unique<OutputFile>(path.text, path.at_once))),
      compression_(compression_of(path.text)) {}

Traits SinkFile::traits_for(const OutputPath& path) {
  return {.ordered = true, .blocks = may_block(path.text, STDOUT_FILENO)};
}

void SinkFile::write(std::string_view bytes) {
  written_ += bytes.size();
  if (!compression_ && bytes.size() >= kSmallWrite) {
    flush();
    return file_.write(bytes);
  }
  while (compression_ && waiting_.size() + bytes.size() >= kMemberSize) {
    const size_t room = kMemberSize - waiting_.size();
    waiting_.append(bytes.substr(0, room));
    bytes.remove_prefix(room);
    pack_waiting();
  }
  waiting_.append(bytes);
  if (waiting_.size() >= 4 * kSmallWrite) flush();
}

void SinkFile::flush() {
  if (compression_) return;
  file_.write(view(waiting_));
  waiting_.clear();
}

void SinkFile::finish() {
  if (!compression_) return flush();
  if (!waiting_.empty() || written_ == 0) pack_waiting();
  while (!members_.empty()) file_.write(view(members_.take()));
  reservation_.set(0);
}

void SinkFile::pack_waiting() {
  members_.add(*run_.workers, [member = std::exchange(waiting_, {}), compression = *compression_] {
    return compress(view(member), compression);
  });
  waiting_.reserve(kMemberSize);
  while (members_.is_ready() || members_.size() > 2 * run_.threads) file_.write(view(members_.take()));
  reservation_.set((members_.size() + 1) * kMemberSize);
}

}  // namespace rowturn
