#include "components/shared/text/text_input.hpp"

#include "components/shared/text/scanner.hpp"

namespace rowturn {
namespace {

using std::chrono::milliseconds;
constexpr size_t kFirstRead = 16 << 10;
constexpr milliseconds kMoment{2};

}  // namespace

void end_last_line(Bytes& text, size_t start) {
  constexpr char kDosEndMark = '\x1A';
  while (text.size() > start && text.back() == kDosEndMark) text.resize(text.size() - 1);
  if (text.size() > start && text.back() != '\n') text.push_back('\n');
}

TextInput::TextInput(const std::string& path, const Encoding& encoding, const Run& run)
    : run_(run),
      file_(std::make_shared<File>(File::open_to_read(path))),
      stream_(encoding.decode(open_stream(file_, path))),
      // Files such as those in /proc report a size of 0, whatever they hold.
      can_reopen_(path != "-" && file_->size().value_or(0) > 0),
      plain_(can_reopen_ && encoding.is_utf8() && !compression_of(path)) {
  while (!ended_ && held_.size() < kByteOrderMark.size() && kByteOrderMark.starts_with(view(held_))) {
    wait();
    ended_ = !stream_->read(held_, kFirstRead);
  }
  if (view(held_).starts_with(kByteOrderMark)) {
    consume(kByteOrderMark.size());
    mark_size_ = std::exchange(consumed_, 0);
  }
}

std::string_view TextInput::peek(size_t lines, size_t longest, size_t enough) {
  for (Extent seen; !ended_;) {
    const Extent more = skim(view(held_).substr(seen.size), {.max_record = longest}, false);
    seen = {seen.size + more.size, seen.lines + more.lines};
    if (seen.lines >= lines || seen.size >= enough || more.overlong) break;
    // A pipe gives a long line in many pieces, and skimming all of it after each would take quadratic time.
    for (bool same_line = true; same_line && !ended_;) {
      const size_t known = held_.size() - (held_.empty() ? 0 : 1);  // a CR at the end is still undecided
      wait();
      ended_ = !stream_->read(held_, std::max(kFirstRead, held_.size()));
      const auto lacks = [&](char end) { return view(held_).find(end, known) == std::string_view::npos; };
      same_line = held_.size() - seen.size <= longest && lacks('\n') && lacks('\r');
    }
  }
  if (ended_) end_last_line(held_, 0);
  return view(held_);
}

void TextInput::consume(size_t bytes) {
  held_ = Bytes(std::span(view(held_).substr(bytes)));
  consumed_ += bytes;
}

void TextInput::consume_again(size_t bytes) {
  while (!ended_ && held_.size() < bytes) ended_ = !stream_->read(held_, bytes);
  consume(std::min(bytes, held_.size()));
}

void TextInput::read_ahead(size_t bytes) {
  constexpr size_t kStep = size_t{1} << 20U;
  while (!ended_ && held_.size() < bytes) {
    run_.check_stop();
    ended_ = !stream_->read(held_, kStep);
  }
}

void TextInput::read(Bytes& into, size_t most) {
  const size_t goal = into.size() + most;
  const std::string_view held = view(held_).substr(given_, most);
  into.append(held);
  given_ += held.size();
  if (given_ < held_.size()) return;
  held_ = {};
  given_ = 0;
  const auto deadline = std::chrono::steady_clock::now() + kMoment;
  while (!ended_ && into.size() < goal) {
    if (!stream_->ready(std::chrono::steady_clock::now() < deadline ? kMoment : milliseconds(0))) return;
    ended_ = !stream_->read(into, goal - into.size());
  }
}

}  // namespace rowturn
