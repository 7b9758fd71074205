#include "components/shared/text/text_sink.hpp"

#include "core/base/unicode.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

/// Values are spelt column by column and joined row by row, in tiles that stay in the cache.
constexpr size_t kTileCells = 2048;
constexpr size_t kFewestTileRows = 32;
constexpr size_t kArenaBlock = 64 << 10;
constexpr size_t kLargestGuess = size_t{1} << 20U;

/// Joins a tile whose joints are all one byte, and follow their values.
char* join_simply(const std::string_view* piece, size_t rows, std::span<const char> joints, char* out) {
  for (size_t row = 0; row < rows; ++row) {
    for (const char joint : joints) {
      out = copy_padded(out, piece->data(), piece->size());
      *out++ = joint;
      ++piece;
    }
  }
  return out;
}

char* join(const std::string_view* piece, size_t rows, std::span<const std::string_view> joints, char* out) {
  for (size_t row = 0; row < rows; ++row) {
    out = copy_padded(out, joints[0].data(), joints[0].size());
    for (const std::string_view joint : joints.subspan(1)) {
      out = copy_padded(copy_padded(out, piece->data(), piece->size()), joint.data(), joint.size());
      ++piece;
    }
  }
  return out;
}

}  // namespace

void TextSink::Arena::add_block(size_t bytes) { next_ = blocks_.emplace_back(std::max(bytes, kArenaBlock)).data(); }

void TextSink::Arena::reset() {
  blocks_.resize(std::min<size_t>(blocks_.size(), 1));
  next_ = blocks_.empty() ? nullptr : blocks_[0].data();
}

/// Spells the values of one column of one batch.
class TextSink::Speller {
 public:
  Speller(const TextSink& sink, const Batch& batch, size_t column, const Speller* before)
      : sink_(sink), column_(column), type_(sink.outputs[0][column].type), values_(batch.columns[column]) {
    if (type_.kind == Kind::other) values_ = to_text(values_, type_, sink.styles[column]);
    if (!holds_text(values_)) {
      escapes_ = sink.may_escape(column, {});
      return;
    }
    const Texts& texts = texts_.emplace(values_);
    if (before != nullptr && values_->dictionary && values_->dictionary == before->values_->dictionary) {
      escapes_ = before->escapes_;
    } else {
      // One look at all the bytes settles it for most columns, unless they are mostly those of other rows.
      escapes_ = texts.entries > 4 * batch.rows * batch.columns.size() || sink.may_escape(column, texts.all_bytes());
    }
  }

  /// Returns at least the bytes of the pieces.
  size_t spell(size_t first, Pieces pieces, Arena& arena) const {
    const std::string_view null = view(sink_.null_);
    size_t bytes = pieces.size * null.size();
    bool escapes = escapes_;
    if (texts_) {
      bytes += point_at_texts(first, pieces, null, escapes);
    } else {
      const TextStyle& style = sink_.styles[column_];
      char* start = arena.room(pieces.size * longest_text(type_, style));
      char* end = format_values(values_, type_, style, first, null, pieces, start);
      arena.used_up_to(end);
      bytes += end - start;
    }
    if (!escapes) return bytes;
    sink_.escape(column_, pieces, arena);
    bytes = 0;
    for (size_t i = 0; i < pieces.size; ++i) bytes += pieces[i].size();
    return bytes;
  }

 private:
  /// Also sets `escapes` if a text is empty, which no look at the bytes can show.
  size_t point_at_texts(size_t first, Pieces pieces, std::string_view null, bool& escapes) const {
    const char* data = texts_->data;
    const int32_t* offsets = texts_->offsets;
    const Validity valid = texts_->valid;
    size_t bytes = 0;
    size_t empty = 0;
    const auto point = [&](auto entry_of, auto is_valid) {
      for (size_t i = 0; i < pieces.size; ++i) {
        const size_t entry = entry_of(first + i);
        const std::string_view text(data + offsets[entry], offsets[entry + 1] - offsets[entry]);
        const bool present = is_valid(first + i);
        pieces[i] = either(present, text, null);
        bytes += text.size();
        empty |= (text.size() - 1) & (0 - static_cast<size_t>(present));
      }
    };
    const auto with_validity = [&](auto entry_of) {
      valid.all() ? point(entry_of, [](size_t) { return true; })
                  : point(entry_of, [valid](size_t row) { return valid[row]; });
    };
    const int32_t* indices = texts_->indices;
    indices == nullptr ? with_validity([](size_t row) { return row; })
                       : with_validity([indices](size_t row) { return indices[row]; });
    escapes = escapes || empty >> 63U != 0;
    return bytes;
  }

  const TextSink& sink_;
  size_t column_;
  const Type& type_;
  Column values_;
  std::optional<Texts> texts_;
  bool escapes_ = false;
};

TextSink::TextSink(const OutputPath& path, Encoding encoding, Binding& binding)
    : Stateful(SinkFile::traits_for(path)),
      styles(binding.input().size()),
      path_(path),
      encoding_(std::move(encoding)),
      context_(binding.context) {
  outputs = {binding.input()};

  null_.reserve(1);
  const std::filesystem::path file = path.text;
  const std::string ending = fold_case((compression_of(path.text) ? file.stem() : file).extension().string());
  if (std::ranges::contains(std::array{".xlsx", ".xlsm", ".parquet", ".arrow", ".arrows", ".feather", ".zip"},
                            ending)) {
    binding.add("path", fmt::format("this node writes text, which no program would open as a {} file", ending));
  }
}

void TextSink::start() {
  for (const std::string& joint : joints) padded_joints_.append(joint);
  const char* next = padded_joints_.data();
  for (const std::string& joint : joints)
    joint_views_.emplace_back(std::exchange(next, next + joint.size()), joint.size());

  file_ = std::make_unique<SinkFile>(path_, context_);
  if (encoding_.is_utf8()) return file_->write(heading);
  const auto encoded = encoding_.encode(heading);
  if (!encoded) fail(R"(the header {} cannot be written in {}; see "encoding")", quote(heading), encoding_.name);
  file_->write(encoding_.preamble() + std::string(view(*encoded)));
}

Bytes TextSink::lines_of(const Batch& batch) const {
  const size_t width = batch.columns.size();
  std::vector<Speller> spellers;
  spellers.reserve(width);
  for (size_t column = 0; column < width; ++column)
    spellers.emplace_back(*this, batch, column, column == 0 ? nullptr : &spellers.back());
  const bool simple = joints[0].empty() && padded_joints_.size() == width && width > 0;
  const size_t tile = std::max(kTileCells / std::max<size_t>(width, 1), kFewestTileRows);
  RawVector<std::string_view> pieces(std::min(tile, batch.rows) * width);
  Arena arena;
  Bytes lines;
  for (size_t first = 0; first < batch.rows; first += tile) {
    const size_t rows = std::min(tile, batch.rows - first);
    size_t bytes = rows * padded_joints_.size();
    arena.reset();
    for (size_t column = 0; column < width; ++column)
      bytes += spellers[column].spell(first, {&pieces[column], width, rows}, arena);
    if (first == 0) lines.reserve(std::min(bytes + bytes / 4, kLargestGuess) * (batch.rows / tile + 1));
    lines.reserve(lines.size() + bytes);
    const char* end = simple ? join_simply(pieces.data(), rows, padded_joints_, lines.end())
                             : join(pieces.data(), rows, joint_views_, lines.end());
    lines.resize(end - lines.data());
  }
  return lines;
}

void TextSink::reject_unencodable(Work& work) const {
  for (size_t column = 0; column < outputs[0].size(); ++column) {
    const Field& field = outputs[0][column];
    const Column text = to_text(work.input.columns[column], field.type);
    const Texts texts(text);
    for (size_t row = 0; row < texts.size(); ++row) {
      if (!texts.valid[row] || encoding_.encode(texts[row])) continue;
      work.faults.add(row, Code::rejected, field.name, [&] {
        return fmt::format(R"({} cannot be written in {}; see "encoding")", quote(texts[row]), encoding_.name);
      });
    }
  }
}

void TextSink::process(Work& work, Bytes& lines) const {
  work.outputs[0] = work.input;
  lines = lines_of(work.input);
  if (encoding_.is_utf8()) return;
  auto encoded = encoding_.encode(view(lines));
  if (!encoded) {
    reject_unencodable(work);
    work.emit(work.input.columns);
    encoded = encoding_.encode(view(lines_of(work.outputs[0])));
  }
  if (!encoded) fail(R"(this node's own options cannot be written in {}; see "encoding")", encoding_.name);
  lines = std::move(*encoded);
}

void TextSink::in_order(Work& work, Bytes& lines) {
  file_->write(view(lines));
  work.last ? file_->finish() : file_->flush();
}

}  // namespace rowturn
