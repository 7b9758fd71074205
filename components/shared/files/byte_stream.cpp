#include "components/shared/files/byte_stream.hpp"

namespace rowturn {
namespace {

constexpr size_t kPackedBlock = 128 << 10;

class FileStream : public ByteStream {
 public:
  explicit FileStream(std::shared_ptr<const File> file) : file_(std::move(file)), size_(file_->size()) {}
  bool ready(std::chrono::milliseconds patience) override { return file_->ready(patience); }
  bool read(Bytes& into, size_t most) override {
    const size_t before = into.size();
    into.resize(before + most);
    into.resize(before + file_->read_some({into.data() + before, most}));
    if (into.size() > before) return true;
    if (file_->size() < size_) fail("{} became shorter while it was being read", file_->name());
    return false;
  }

 private:
  std::shared_ptr<const File> file_;
  std::optional<size_t> size_;  ///< at the start
};

class Unpacker : public ByteStream {
 public:
  Unpacker(const std::shared_ptr<const File>& file, Compression compression)
      : packed_(file), name_(file->name()), compression_(compression), member_(Decompressor::make(compression)) {}

  bool ready(std::chrono::milliseconds patience) override {
    return !unread_.empty() || full_ || packed_.ready(patience);
  }

  bool read(Bytes& into, size_t most) override {
    if (unread_.empty() && !full_) {
      input_.clear();
      if (!packed_.read(input_, kPackedBlock)) {
        if (member_ && !member_->may_end()) fail("cannot unpack {}: it is cut off", name_);
        return false;
      }
      unread_ = input_;
    }
    if (!member_) member_ = Decompressor::make_next(compression_, unread_);
    into.resize(into.size() + most);
    std::span room(into.end() - most, most);
    const Decompressor::State state = member_->unpack(unread_, room);
    if (state == Decompressor::State::damaged)
      fail("cannot unpack {}: it is damaged, or not what its ending says", name_);
    if (state == Decompressor::State::ended) member_.reset();
    into.resize(into.size() - room.size());
    full_ = room.empty() && member_;
    return true;
  }

 private:
  FileStream packed_;
  std::string name_;
  Compression compression_;
  std::unique_ptr<Decompressor> member_;  ///< null between members
  Bytes input_;
  std::span<char> unread_;
  bool full_ = false;  ///< the last call filled its output, so the codec may hold more
};

}  // namespace

std::unique_ptr<ByteStream> open_stream(std::shared_ptr<const File> file, std::string_view path) {
  if (const auto compression = compression_of(path)) return std::make_unique<Unpacker>(file, *compression);
  return std::make_unique<FileStream>(std::move(file));
}

}  // namespace rowturn
