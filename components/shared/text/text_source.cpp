#include "components/shared/text/text_source.hpp"

#include "core/base/assert.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

/// Room before a block for the unfinished record of the one before it.
constexpr size_t kHeadroom = 4096;
/// A block that a long wait for a closing quote has made larger than this is decoded in pieces.
constexpr size_t kLargestDecoded = size_t{8} << 20U;
constexpr size_t kPieceBytes = size_t{512} << 10U;
constexpr size_t kMostUnpackedAhead = size_t{32} << 20U;
constexpr size_t kLongRecord = 64 << 10;

bool is_blank(std::string_view line, char delimiter) {
  return std::ranges::all_of(line, [=](char byte) {
    return byte == delimiter || byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
  });
}

/// `text` without its last `footer` whole lines that are not blank, and all that follows them.
std::string_view without_last_lines(std::string_view text, size_t footer, char delimiter) {
  if (footer == 0) return text;
  text = text.substr(0, text.find_last_of("\r\n") + 1);
  while (footer > 0 && !text.empty()) {
    const size_t start = without_line_end(text).find_last_of("\r\n") + 1;
    footer -= is_blank(text.substr(start), delimiter) ? 0 : 1;
    text = text.substr(0, start);
  }
  return text;
}

size_t count_filled_lines(std::string_view text, char delimiter) {
  size_t count = 0;
  for (; !text.empty(); text.remove_prefix(first_line(text, true).size()))
    count += is_blank(first_line(text, true), delimiter) ? 0 : 1;
  return count;
}

}  // namespace

TextSource::TextSource(FileSet all, const Encoding& of_files, Context& of_node, bool builds)
    : StatefulSource({.ordered = true, .blocks = all.may_block(), .builds = builds}),
      files(std::move(all)),
      encoding(of_files),
      context(of_node) {
  records = files.with_file_column(Schema({{files.file_column() == "raw" ? "raw_2" : "raw", {Kind::string}}}));
}

std::unique_ptr<TextInput> TextSource::open(size_t file, size_t skip, size_t longest) const {
  auto input = std::make_unique<TextInput>(files[file].path, encoding, context.run);
  const std::string_view text = input->peek(skip, longest);
  size_t above = 0;
  for (size_t line = 0; line < skip && above < text.size(); ++line) {
    const size_t size = first_line(text.substr(above), input->ended()).size();
    if (size == 0)
      fail("{}, line {} is longer than {} ({})", files[file].name, line + 1, Diagnostic::bare("max_record"),
           ByteSize{longest}.text());
    above += size;
  }
  input->consume(above);
  context.lines_skipped += skip;
  return input;
}

void TextSource::add_body(Body body) {
  const size_t consumed = body.input->consumed();
  if (body.input->is_plain()) context.bytes_total += body.input->file()->size().value_or(0);
  if (bodies_.empty()) {
    const Extent sample = skim(body.input->peek(0, 0), body.dialect, false);
    if (sample.records > 0) record_bytes_ = sample.size / sample.records;
  } else if (body.input->can_reopen()) {
    body.input.reset();  // there may be more files than descriptors
  }
  bodies_.push_back({std::move(body), consumed});
}

std::unique_ptr<TextInput> TextSource::reopen(size_t file) const {
  files[file].check_unchanged();
  auto input = open(file, 0, 0);
  input->consume_again(bodies_[file].consumed);
  if (!input->is_plain())
    input->read_ahead(std::min(context.run.memory_limit / 4 / context.run.threads, kMostUnpackedAhead));
  return input;
}

void TextSource::open_next() {
  // The following files are opened and unpacked beside this one.
  for (size_t file = next_file_ + opening_.size(); file < std::min(next_file_ + context.run.threads, bodies_.size());
       ++file) {
    opening_.add(*context.run.workers, [this, file, kept = std::move(bodies_[file].input)]() mutable {
      return kept ? std::move(kept) : reopen(file);
    });
  }
  input_ = opening_.take();
  end_ = input_->file()->size().value_or(0);
  offset_ = std::min(input_->offset(), end_);

  at_start_ = true;
  ++next_file_;
}

bool TextSource::cut(Block& block, ChunkSize size) {
  if (!input_ && next_file_ == bodies_.size()) return false;
  if (!input_) open_next();
  const size_t wanted_bytes = std::min(size.rows * record_bytes_, 4 * size.bytes);
  block.file = next_file_ - 1;
  block.start = kHeadroom;
  if (input_->is_plain()) {
    block.unread = input_->file();
    block.size = std::min(wanted_bytes, end_ - offset_);
    block.offset = std::exchange(offset_, offset_ + block.size);
    block.ends_file = offset_ == end_;
    context.bytes_done += block.size;
  } else {
    block.bytes.reserve(kHeadroom + 2 * wanted_bytes);
    block.bytes.resize(kHeadroom);
    input_->read(block.bytes, wanted_bytes);
    while (block.bytes.size() == kHeadroom && !input_->exhausted()) {
      input_->wait();
      input_->read(block.bytes, wanted_bytes);
    }
    block.size = block.bytes.size() - kHeadroom;
    block.ends_file = input_->exhausted();
  }

  block.starts_file = std::exchange(at_start_, false);
  if (block.ends_file) input_.reset();
  return true;
}

std::string_view TextSource::above_footer(const Block& block, std::string_view text) const {
  return without_last_lines(text, bodies_[block.file].footer, bodies_[block.file].dialect.delimiter);
}

void TextSource::process(Work& /*work*/, Block& block) const {
  if (block.unread) {
    block.bytes.reserve(2 * (kHeadroom + block.size));  // a decoder may use as much again
    block.bytes.resize(kHeadroom + block.size);
    block.unread->read_at(block.offset, {block.bytes.data() + kHeadroom, block.size});
  }
  if (block.ends_file) return;
  const size_t head = first_line(block.text(), false).size();
  block.guess = scan(above_footer(block, block.text().substr(head)), bodies_[block.file].dialect, false);
  block.first_line_size = block.guess.size > 0 ? head : 0;
}

void TextSource::join(Block& block) {
  if (carry_.size() <= kHeadroom) {
    block.start -= carry_.size();
    std::ranges::copy(carry_, block.bytes.data() + block.start);
  } else {
    carry_.append(block.text());
    block.bytes = std::exchange(carry_, {});
    block.start = 0;
  }
  if (block.ends_file) end_last_line(block.bytes, block.start);
  block.size = block.bytes.size() - block.start;
}

void TextSource::in_order(Work& /*work*/, Block& block) {
  const Body& body = bodies_[block.file];
  if (block.starts_file) next_line_ = files[block.file].origin + static_cast<Origin>(body.lines_above) + 1;
  // A very long record is skimmed again only each time that it has doubled, unless rows from a pipe might wait for it.
  const bool can_wait = !block.ends_file && (!traits.blocks || (block.guess.size == 0 && block.size > kLongRecord));
  if (can_wait && carry_.size() > kLongRecord && carry_.size() < 2 * carry_skimmed_ &&
      (carry_.size() <= body.dialect.max_record || carry_skimmed_ > body.dialect.max_record)) {
    carry_.append(block.text());
    block.size = 0;
    return;
  }
  const size_t edge = carry_.size() + block.first_line_size;
  join(block);
  const std::string_view text = block.text();

  // One byte more shows that a CR at the edge ends a line.
  Extent whole;
  if (block.first_line_size > 0)
    whole = skim(text.substr(0, edge + (text[edge - 1] == '\r' ? 1 : 0)), body.dialect, false);
  if (block.first_line_size > 0 && whole.size == edge) {
    whole = {edge + block.guess.size, whole.lines + block.guess.lines, whole.records + block.guess.records,
             block.guess.overlong};
  } else {
    whole = skim(above_footer(block, text), body.dialect, block.ends_file);
    block.guess = {};
  }
  block.size = whole.size;
  block.first = std::exchange(next_line_, next_line_ + static_cast<Origin>(whole.lines));
  const std::string_view rest = text.substr(whole.size);
  if (whole.overlong || (body.footer > 0 && rest.size() / 2 / (body.footer + 1) > body.dialect.max_record)) {
    fail("{} is longer than {} ({})", context.run.origins.describe(next_line_), Diagnostic::bare("max_record"),
         ByteSize{body.dialect.max_record}.text());
  }
  if (whole.records > 0) record_bytes_ = whole.size / whole.records;
  if (whole.records == 0 && rest.size() > kLongRecord) record_bytes_ = rest.size();  // fewer blocks, so fewer skims
  if (block.ends_file && !rest.empty()) {
    context.lines_skipped += count_filled_lines(rest, body.dialect.delimiter);
    context.log->info("{}: left out the footer {}", context.run.origins.describe(next_line_),
                      quote(without_line_end(rest)));
  }
  carry_.clear();
  if (whole.size == 0 && block.start == 0) {
    carry_ = std::move(block.bytes);
  } else {
    carry_.append(rest);
  }
  if (block.ends_file) carry_ = {};
  carry_skimmed_ = carry_.size();
}

std::vector<std::string_view> TextSource::lines_of(const TextChunk& chunk, Work& work) const {
  const Rows& ends = chunk.found.separators;
  const bool check_bytes = !is_utf8(chunk.text());
  std::vector<std::string_view> lines;
  RawVector<Origin> origins;
  lines.reserve(ends.size());
  for (size_t i = 1; i < ends.size(); ++i) {
    const std::string_view line = without_line_end(chunk.text().substr(ends[i - 1] + 1, ends[i] - ends[i - 1]));
    if (is_blank(line, '\t')) continue;
    if (check_bytes && !is_utf8(line))
      work.faults.add(lines.size(), Code::encoding, {}, [&] { return encoding.describe_bad(line); });
    lines.push_back(line);
    origins.push_back(chunk.first + static_cast<Origin>(i) - 1);
  }
  work.dropped = ends.size() - 1 - lines.size();
  work.input = {{}, lines.size(), work.dropped == 0 ? Origins(chunk.first) : Origins(std::move(origins))};
  return lines;
}

void TextSource::complete(Work& work, Block& block) const {
  if (block.size > kLargestDecoded) return resume(work, block);
  if (block.size > 0) {
    block.found = scan(block.text().substr(0, block.size - block.guess.size), dialect_of(block.file), true);
    block.found.append(std::exchange(block.guess, {}));
    decode_chunk(block, work);
  }
  note_end(block, work);
}

void TextSource::resume(Work& work, Block& block) const {
  TextChunk piece{
      .file = block.file, .first = block.first, .found = scan(block.text(), dialect_of(block.file), true, kPieceBytes)};
  piece.size = piece.found.size;
  ROWTURN_ASSERT(piece.size > 0);
  block.first += static_cast<Origin>(piece.found.lines);
  work.has_more = piece.size < block.size;
  if (work.has_more) {
    piece.bytes.append(block.text().substr(0, piece.size));  // a decoder may write past its end
    block.start += piece.size;
    block.size -= piece.size;
  } else {
    piece.bytes = std::move(block.bytes);
    piece.start = block.start;
  }
  decode_chunk(piece, work);
  if (!work.has_more) note_end(block, work);
}

void TextSource::note_end(const Block& block, Work& work) const {
  if (!block.ends_file) return;
  work.checks.emplace_back([this, file = block.file] {
    files[file].check_not_rewritten();
    end_file(file);
  });
}

void TextSource::decode_chunk(TextChunk& chunk, Work& work) const {
  const std::vector<std::string_view> raw = decode(chunk, work);
  if (work.faults.empty()) return;
  TextBuilder texts(raw.size());
  for (size_t row = 0; row < raw.size(); ++row) {
    texts.add(work.faults.has(row) ? encoding.escape(without_line_end(raw[row])) : "");
  }
  work.input.columns = {std::move(texts).finish()};
  files.append_file_column(chunk.file, raw.size(), work.input.columns);
}

}  // namespace rowturn
