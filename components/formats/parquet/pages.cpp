#include "components/formats/parquet/pages.hpp"

#include <arrow/io/memory.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>

#include "components/formats/parquet/encodings.hpp"
#include "components/formats/parquet/integer_dictionary.hpp"
#include "components/shared/arrow/arrow_status.hpp"
#include "core/data/gather.hpp"
#include "core/data/key_index.hpp"

namespace rowturn {
namespace {

using PageEncoding = parquet::Encoding;

constexpr size_t kPageRows = 16 << 10;
constexpr size_t kLargestDictionary = size_t{1} << 20U;
constexpr size_t kLongestStatistic = 1024;
constexpr int kDigitsInInt32 = 9;

/// Collects the rows of small batches into pages, compresses those, and keeps the chunk's books.
class Pages {
 public:
  explicit Pages(parquet::Compression::type compression)
      : bytes_(checked(arrow::io::BufferOutputStream::Create())),
        writer_(parquet::PageWriter::Open(bytes_, compression, nullptr)) {}

  /// Adds a batch's rows to the open page, and returns how many are not null.
  size_t add_rows(const Column& part) {
    const Mask valid = has_nulls(part) ? valid_mask(part) : Mask();
    if (!valid.empty() || !valid_.empty()) valid_.resize(rows_, 1);
    valid_.append(valid);
    rows_ += length(part);
    const int64_t nulls = std::ranges::count(valid, 0);
    nulls_ += nulls;
    return length(part) - nulls;
  }

  /// Makes pages of all the rows. `values` are those that are not null, and `encode` appends some of them to a page.
  template <class T, class Encode>
  void add_all(std::span<const Column> parts, std::span<const T> values, PageEncoding::type encoding, Encode encode) {
    size_t count = 0;
    for (const Column& part : parts) {
      count += add_rows(part);
      if (!full() && &part != &parts.back()) continue;
      close(encoding, [&](Bytes& page) { encode(values.first(count), page); });
      values = values.subspan(std::exchange(count, 0));
    }
  }

  /// The same for the `numbers` of entries in a dictionary, which is PLAIN.
  void add_all(std::span<const Column> parts, std::span<const Row> numbers, std::string_view dictionary,
               size_t entries) {
    chunk_.unpacked_size = writer_->WriteDictionaryPage(parquet::DictionaryPage(
        std::make_shared<arrow::Buffer>(dictionary), static_cast<int32_t>(entries), PageEncoding::PLAIN));
    chunk_.dictionary_size = position();
    chunk_.dictionary_pages[PageEncoding::PLAIN] = 1;
    add_all(parts, numbers, PageEncoding::RLE_DICTIONARY,
            [&](std::span<const Row> some, Bytes& page) { encode_indices(some, entries, page); });
  }

  bool full() const { return rows_ >= kPageRows; }

  /// Closes the open page; `encode` appends its values.
  template <class Encode>
  void close(PageEncoding::type encoding, Encode encode) {
    if (rows_ == 0) return;
    if (!valid_.empty()) valid_.resize(rows_, 1);
    page_.clear();
    encode_levels(valid_, rows_, page_);
    encode(page_);
    std::shared_ptr<arrow::Buffer> body = std::make_shared<arrow::Buffer>(view(page_));
    if (writer_->has_compressor()) {
      writer_->Compress(*body, packed_.get());
      body = packed_;
    }
    const int64_t before = position();
    writer_->WriteDataPage(parquet::DataPageV1(body, static_cast<int32_t>(rows_), encoding, PageEncoding::RLE,
                                               PageEncoding::RLE, std::ssize(page_)));
    chunk_.unpacked_size += position() - before - body->size() + std::ssize(page_);
    chunk_.values += static_cast<int64_t>(std::exchange(rows_, 0));
    ++chunk_.data_pages[encoding];
    valid_.clear();
  }

  ColumnChunk finish(std::string_view least, std::string_view most, bool is_signed) && {
    parquet::EncodedStatistics& statistics = chunk_.statistics.emplace();
    statistics.set_null_count(nulls_);
    statistics.set_is_signed(is_signed);
    if (nulls_ < chunk_.values && std::max(least.size(), most.size()) <= kLongestStatistic) {
      statistics.set_min(std::string(least)).set_max(std::string(most));
    }
    chunk_.bytes = checked(bytes_->Finish());
    return std::move(chunk_);
  }

 private:
  int64_t position() const { return checked(bytes_->Tell()); }

  std::shared_ptr<arrow::io::BufferOutputStream> bytes_;
  std::unique_ptr<parquet::PageWriter> writer_;
  std::shared_ptr<arrow::ResizableBuffer> packed_ = checked(arrow::AllocateResizableBuffer(0));
  Bytes page_;
  Mask valid_;
  size_t rows_ = 0;
  int64_t nulls_ = 0;
  ColumnChunk chunk_;
};

/// Few blocks hold a new extreme, and testing for one is several times faster than tracking it.
template <class T>
void widen_range(std::span<const T> values, T& least, T& most) {
  constexpr size_t kBlock = 128;
  for (size_t first = 0; first < values.size(); first += kBlock) {
    const std::span<const T> block = values.subspan(first, std::min(kBlock, values.size() - first));
    T outside = 0;
    for (const T value : block) outside |= static_cast<T>(value < least) | static_cast<T>(value > most);
    if (outside == 0) continue;
    least = std::min(least, std::ranges::min(block));
    most = std::max(most, std::ranges::max(block));
  }
}

template <class T>
std::string_view plain_bytes(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class Held, class SpooledBatch>
RawVector<SpooledBatch> present_values(std::span<const Column> parts) {
  size_t rows = 0;
  for (const Column& part : parts) rows += length(part);
  RawVector<SpooledBatch> values(rows);
  SpooledBatch* __restrict end = values.data();
  for (const Column& part : parts) {
    const Mask valid = has_nulls(part) ? valid_mask(part) : Mask();
    const std::span<const Held> held = values_of<Held>(part);
    if (valid.empty())
      end = std::ranges::transform(held, end, [](Held value) { return static_cast<SpooledBatch>(value); }).out;
    for (size_t row = 0; row < valid.size(); end += valid[row++]) *end = static_cast<SpooledBatch>(held[row]);
  }
  values.resize(end - values.data());
  return values;
}

/// Only dictionary and plain pages are read rightly everywhere.
template <class Held, class SpooledBatch>
ColumnChunk integer_pages(std::span<const Column> parts, Pages pages) {
  const RawVector<SpooledBatch> values = present_values<Held, SpooledBatch>(parts);
  SpooledBatch least = std::numeric_limits<SpooledBatch>::max();
  SpooledBatch most = std::numeric_limits<SpooledBatch>::min();
  if (const auto dictionary = IntegerDictionary<SpooledBatch>::of(values)) {
    widen_range<SpooledBatch>(dictionary->entries, least, most);
    pages.add_all(parts, dictionary->numbers, plain_bytes<SpooledBatch>(dictionary->entries),
                  dictionary->entries.size());
  } else {
    widen_range<SpooledBatch>(values, least, most);
    pages.add_all<SpooledBatch>(
        parts, values, PageEncoding::PLAIN,
        [](std::span<const SpooledBatch> some, Bytes& page) { page.append(plain_bytes(some)); });
  }
  return std::move(pages).finish(plain_bytes<SpooledBatch>({&least, 1}), plain_bytes<SpooledBatch>({&most, 1}), true);
}

Rows present_rows(const Column& part) {
  return has_nulls(part) ? rows_where(valid_mask(part)) : row_range(0, length(part));
}

/// The least and the greatest of some texts.
struct TextRange {
  std::optional<std::string> least;
  std::string most;

  void add(const Texts& texts, std::span<const Row> rows) {
    if (rows.empty()) return;
    const auto [low, high] = std::ranges::minmax(rows, {}, [&](Row row) { return texts[row]; });
    if (!least || texts[low] < *least) least = texts[low];
    if (texts[high] > most) most = texts[high];
  }
};

/// The distinct texts of a chunk. It never holds an entry that no row uses, which might be one that a filter took out.
struct TextDictionary {
  KeyIndex index;
  Bytes page;
  TextRange range;

  Column source;  ///< the dictionary of the latest part that had one
  Rows id_of_entry;

  /// The number of each text that is not null.
  Rows add(const Column& part) {
    if (!part->dictionary) return add(part, present_rows(part));
    if (source != part->dictionary) id_of_entry = Rows(length(source = part->dictionary), kNoRow);
    Rows numbers(values_of<Row>(has_nulls(part) ? take(part, present_rows(part)) : part));
    Rows unseen(numbers.size());
    Row* next = unseen.data();
    Row* id = id_of_entry.data();
    for (const Row entry : numbers) {
      if (id[entry] == kNoRow) id[*next++ = entry] = 0;
    }
    unseen.resize(next - unseen.data());
    const Rows ids = add(take(source, unseen), row_range(0, unseen.size()));
    for (size_t i = 0; i < ids.size(); ++i) id[unseen[i]] = ids[i];
    for (Row& number : numbers) number = id[number];
    return numbers;
  }

  Rows add(const Column& column, std::span<const Row> rows) {
    Rows new_rows;
    Rows ids = index.insert(HashedKeys(column), rows, new_rows);
    const Texts texts(column);
    encode_texts(texts, new_rows, page);
    range.add(texts, new_rows);
    return ids;
  }
};

/// Nothing if the texts repeat too seldom for a dictionary to pay.
std::optional<ColumnChunk> dictionary_pages(std::span<const Column> parts, Pages& pages) {
  TextDictionary dictionary;
  Rows numbers;
  for (const Column& part : parts) {
    numbers.append(dictionary.add(part));
    const size_t values = numbers.size();
    if (dictionary.page.size() > kLargestDictionary ||
        (values > kPageRows / 4 && dictionary.index.size() > values / 10 * 9))
      return std::nullopt;
  }
  const size_t entries = dictionary.index.size();
  if (entries == 0) return std::nullopt;
  pages.add_all(parts, numbers, view(dictionary.page), entries);
  return std::move(pages).finish(dictionary.range.least.value_or(""), dictionary.range.most, false);
}

ColumnChunk text_pages(std::span<const Column> parts, Pages pages) {
  if (auto chunk = dictionary_pages(parts, pages)) return std::move(*chunk);
  TextRange range;
  Bytes values;
  for (const Column& part : parts) {
    pages.add_rows(part);
    const Texts texts(part);
    const Rows rows = present_rows(part);
    encode_texts(texts, rows, values);
    range.add(texts, rows);
    if (!pages.full() && values.size() < kLargestDictionary && &part != &parts.back()) continue;
    pages.close(PageEncoding::PLAIN, [&](Bytes& page) { page.append(values); });
    values.clear();
  }
  return std::move(pages).finish(range.least.value_or(""), range.most, false);
}

}  // namespace

bool has_own_encoding(const Type& type) {
  return type.is_text() || type.is_integer() || type.is_moment() ||
         (type.kind == Kind::decimal && type.size <= kInt64Digits);
}

ColumnChunk encode_pages(std::span<const Column> parts, const Type& type, parquet::Compression::type compression) {
  Pages pages(compression);
  if (type.is_text()) return text_pages(parts, std::move(pages));
  if (type.kind == Kind::decimal) {
    return type.size <= kDigitsInInt32 ? integer_pages<Int128, int32_t>(parts, std::move(pages))
                                       : integer_pages<Int128, int64_t>(parts, std::move(pages));
  }
  return value_width(parts[0]) == 4 ? integer_pages<int32_t, int32_t>(parts, std::move(pages))
                                    : integer_pages<int64_t, int64_t>(parts, std::move(pages));
}

}  // namespace rowturn
