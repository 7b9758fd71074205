#pragma once

#include "components/shared/text/encoding.hpp"
#include "core/operator/context.hpp"

namespace rowturn {

/// Makes the end of a file, which stands in `text` from `start` on, a whole line without a DOS end mark.
void end_last_line(Bytes& text, size_t start);

/// One open text file, as UTF-8 without its byte order mark.
class TextInput {
 public:
  TextInput(const std::string& path, const Encoding& encoding, const Run& run);

  /// Reads ahead until `lines` lines are held, or the file ends, or a line is longer than `longest`.
  /// Returns all that is held; it is padded, and ends with a line end if the file has ended.
  /// It also stops once its whole lines have `enough` bytes.
  std::string_view peek(size_t lines, size_t longest, size_t enough = SIZE_MAX);
  bool ended() const { return ended_; }
  /// Passes over the first bytes of what `peek` gave.
  void consume(size_t bytes);
  size_t consumed() const { return consumed_; }
  /// Passes over what an earlier reading of the same file consumed.
  void consume_again(size_t bytes);

  const std::shared_ptr<const File>& file() const { return file_; }
  /// Whether the text is the bytes of a regular file, so that any thread can read any part of it.
  bool is_plain() const { return plain_; }
  bool can_reopen() const { return can_reopen_; }
  /// For a plain file, the offset of the first byte that is not consumed.
  size_t offset() const { return mark_size_ + consumed_; }

  /// Reads and holds about so many bytes of a regular file, for `read` to give.
  void read_ahead(size_t bytes);
  /// Appends up to about `most` bytes, and waits only a moment for them.
  void read(Bytes& into, size_t most);
  bool exhausted() const { return ended_ && held_.empty(); }
  /// Blocks until there is something to read.
  void wait() const { stream_->wait(run_); }

 private:
  const Run& run_;
  std::shared_ptr<const File> file_;
  std::unique_ptr<ByteStream> stream_;
  bool can_reopen_;
  bool plain_;
  bool ended_ = false;
  size_t mark_size_ = 0;
  size_t consumed_ = 0;
  Bytes held_;
  size_t given_ = 0;  ///< of `held_`, by `read`
};

}  // namespace rowturn
