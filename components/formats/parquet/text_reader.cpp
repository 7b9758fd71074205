#include "components/formats/parquet/text_reader.hpp"

#include <parquet/column_page.h>

#include "components/shared/arrow/interchange.hpp"
#include "core/base/errors.hpp"
#include "core/data/gather.hpp"

namespace rowturn {

/// Notes how the latest page is encoded, which the column's reader does not tell.
class TextReader::Pages : public parquet::PageReader {
 public:
  explicit Pages(std::unique_ptr<parquet::PageReader> pages) : pages_(std::move(pages)) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    while (std::shared_ptr<parquet::Page> page = pages_->NextPage()) {
      if (page->type() != parquet::PageType::DATA_PAGE && page->type() != parquet::PageType::DATA_PAGE_V2) return page;
      const auto& data = static_cast<const parquet::DataPage&>(*page);
      holds_indices = data.encoding() == parquet::Encoding::RLE_DICTIONARY ||
                      data.encoding() == parquet::Encoding::PLAIN_DICTIONARY;
      if (data.num_values() != 0) return page;  // the reader would take an empty one for the end
    }
    return nullptr;
  }
  void set_max_page_header_size(uint32_t size) override { pages_->set_max_page_header_size(size); }

  bool holds_indices = false;

 private:
  std::unique_ptr<parquet::PageReader> pages_;
};

TextReader::TextReader(parquet::RowGroupReader& group, int leaf, const parquet::ColumnDescriptor& column,
                       std::string file)
    : file_(std::move(file)) {
  auto pages = std::make_unique<Pages>(group.GetColumnPageReader(leaf));
  pages_ = pages.get();
  reader_ = std::static_pointer_cast<parquet::ByteArrayReader>(parquet::ColumnReader::Make(&column, std::move(pages)));
}

Column TextReader::read(size_t rows) {
  levels_.resize(rows);
  std::vector<Column> parts;
  for (; rows > 0 && reader_->HasNext(); rows -= length(parts.back())) {
    parts.push_back(pages_->holds_indices ? read_indices(rows) : read_plain(rows));
    if (length(parts.back()) == 0) break;
  }
  return parts.empty() ? make_nulls({}, 0) : concatenate(parts);
}

/// Nothing if all are.
Mask TextReader::valid_rows(size_t rows, size_t values) const {
  if (values == rows) return {};
  Mask valid(rows);
  std::transform(levels_.begin(), levels_.begin() + rows, valid.begin(), [](int16_t level) { return level == 1; });
  if (std::cmp_not_equal(std::ranges::count(valid, 1), values)) throw parquet::ParquetException("a page lacks values");
  return valid;
}

Column TextReader::texts_of(std::span<const parquet::ByteArray> values, MaskView valid) const {
  RawVector<int32_t> offsets(std::max(values.size(), valid.size()) + 1);
  size_t total = 0;
  for (const parquet::ByteArray& value : values) total += value.len;
  Bytes bytes(total);
  char* end = bytes.data();
  const parquet::ByteArray* value = values.data();
  offsets[0] = 0;
  for (size_t row = 0; row + 1 < offsets.size(); ++row) {
    if (valid.empty() || valid[row] != 0) {
      end = std::copy_n(reinterpret_cast<const char*>(value->ptr), value->len, end);
      ++value;
    }
    offsets[row + 1] = static_cast<int32_t>(end - bytes.data());
  }
  return checked_text(make_texts(std::move(offsets), std::move(bytes), valid), file_);
}

Column TextReader::read_plain(size_t most) {
  RawVector<parquet::ByteArray> values(most);
  int64_t count = 0;
  const size_t rows = reader_->ReadBatch(static_cast<int64_t>(most), levels_.data(), nullptr, values.data(), &count);
  return texts_of({values.data(), static_cast<size_t>(count)}, valid_rows(rows, count));
}

Column TextReader::read_indices(size_t most) {
  Rows indices(most);
  int64_t count = 0;
  const parquet::ByteArray* entries = nullptr;
  int32_t size = 0;
  const size_t rows = reader_->ReadBatchWithDictionary(static_cast<int64_t>(most), levels_.data(), nullptr,
                                                       indices.data(), &count, &entries, &size);
  if (!dictionary_) dictionary_ = texts_of({entries, static_cast<size_t>(size)}, {});
  uint32_t highest = 0;
  for (const Row index : std::span(indices.data(), count)) highest = std::max(highest, static_cast<uint32_t>(index));
  if (count > 0 && highest >= length(dictionary_))
    throw parquet::ParquetException("an index lies outside its dictionary");
  const Mask valid = valid_rows(rows, count);
  if (count == 0) return make_nulls({}, rows);
  for (size_t row = valid.size(); row-- > 0;) indices[row] = indices[count -= valid[row]] & -Row{valid[row]};
  indices.resize(rows);
  return make_array({.layout = Array::Layout::indices, .rows = rows, .dictionary = dictionary_},
                    std::move(indices).into_bytes(), valid);
}

}  // namespace rowturn
