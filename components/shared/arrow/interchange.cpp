#include "components/shared/arrow/interchange.hpp"

#include <arrow/array/array_dict.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/align_util.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>

#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/layouts.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/keys.hpp"
#include "core/data/gather.hpp"
#include "core/data/key_index.hpp"

namespace rowturn {
namespace {

constexpr const char* kUndeclared = "rowturn.undeclared";
/// Its values, for each of `JsonValues`.
constexpr auto kUndeclaredAs = std::to_array<std::string_view>({"true", "nested json", "json"});

Type undeclared_type(const arrow::KeyValueMetadata& metadata) {
  const auto* found = std::ranges::find(kUndeclaredAs, metadata.Get(kUndeclared).ValueOr(""));
  return {.json = static_cast<JsonValues>(found == kUndeclaredAs.end() ? 0 : found - kUndeclaredAs.begin())};
}

/// A part of a column's memory.
class ColumnBuffer : public arrow::Buffer {
 public:
  ColumnBuffer(Column column, const void* start, size_t size, size_t readable = 0)
      : Buffer(static_cast<const uint8_t*>(start), static_cast<int64_t>(size)), column_(std::move(column)) {
    capacity_ = static_cast<int64_t>(std::max(size, readable));
  }

 private:
  Column column_;
};

std::shared_ptr<arrow::Buffer> bytes_of(const Column& texts) {
  return std::make_shared<ColumnBuffer>(texts, texts->bytes, texts->first<int32_t>()[length(texts)], texts->readable);
}

/// A column in the `values`, `bits` or `texts` layout, where it lies.
ArrowColumn lend(const Column& column, std::shared_ptr<arrow::DataType> type) {
  const size_t end = column->offset + length(column);
  const size_t size = holds_text(column)  ? (end + 1) * sizeof(int32_t)
                      : column->width > 0 ? end * column->width
                                          : (end + 7) / 8;
  arrow::BufferVector buffers{
      column->valid == nullptr ? nullptr : std::make_shared<ColumnBuffer>(column, column->valid, (end + 7) / 8),
      std::make_shared<ColumnBuffer>(column, column->values, size)};
  if (holds_text(column)) buffers.push_back(bytes_of(column));
  return arrow::ArrayData::Make(std::move(type), static_cast<int64_t>(length(column)), std::move(buffers),
                                arrow::kUnknownNullCount, static_cast<int64_t>(column->offset));
}

/// What every layout has.
Array borrow(const ArrowColumn& array, Array::Layout layout) {
  const bool has_bitmap = !array->buffers.empty() && array->buffers[0] && array->null_count != 0;
  return {
      .layout = layout,
      .rows = static_cast<size_t>(array->length),
      .offset = static_cast<size_t>(array->offset),
      .valid = has_bitmap ? array->buffers[0]->data() : nullptr,
      .values = layout == Array::Layout::foreign ? static_cast<const void*>(array.get()) : array->buffers[1]->data(),
      .held = static_cast<size_t>(arrow::util::TotalBufferSize(*array)),
      .owner = array};
}

Column import_texts(const ArrowColumn& array) {
  Array texts = borrow(array, Array::Layout::texts);
  texts.bytes = array->buffers[2] ? array->buffers[2]->data_as<char>() : nullptr;
  texts.readable = array->buffers[2] ? array->buffers[2]->capacity() : 0;
  return std::make_shared<Array>(std::move(texts));
}

Column import_foreign(const ArrowColumn& array) {
  Array foreign = borrow(without_views(array), Array::Layout::foreign);
  foreign.foreign = from_arrow(array->type).foreign;
  return std::make_shared<Array>(std::move(foreign));
}

Column import_values(const ArrowColumn& array, int width) {
  Array values =
      borrow(checked(arrow::util::EnsureAlignment(array, width, arrow::default_memory_pool())), Array::Layout::values);
  values.width = width;
  return std::make_shared<Array>(std::move(values));
}

Column import_dictionary(const ArrowColumn& array) {
  const ArrowColumn numbers = array->Copy();
  numbers->type = static_cast<const arrow::DictionaryType&>(*array->type).index_type();
  numbers->dictionary = nullptr;
  const Column indices = import_column(cast(numbers, arrow::int32()));
  Rows rows(values_of<Row>(indices));
  if (const Validity valid(indices); !valid.all()) {
    for (size_t row = 0; row < rows.size(); ++row) rows[row] = valid[row] ? rows[row] : kNoRow;
  }
  return take(import_column(array->dictionary), rows);
}

/// Several times faster than Arrow's cast, and it checks where each view points.
Column import_views(const ArrowColumn& array) {
  const Column wrapped = std::make_shared<Array>(borrow(array, Array::Layout::foreign));
  const Validity valid(wrapped);
  const auto* views = array->GetValues<arrow::BinaryViewType::c_type>(1);
  const size_t rows = length(wrapped);
  RawVector<int32_t> offsets(rows + 1);
  size_t total = 0;
  for (size_t row = 0; row < rows; ++row) {
    offsets[row] = static_cast<int32_t>(total);
    total += valid[row] ? static_cast<uint32_t>(views[row].size()) : 0;
  }
  if (total > INT32_MAX) fail("one batch holds over 2 GB of text in a column");
  offsets[rows] = static_cast<int32_t>(total);
  Bytes bytes(total);
  for (size_t row = 0; row < rows; ++row) {
    const auto& entry = views[row];
    const int64_t size = offsets[row + 1] - offsets[row];
    if (size <= arrow::BinaryViewType::kInlineSize) {
      std::memcpy(&bytes[offsets[row]], entry.inline_data(), arrow::BinaryViewType::kInlineSize);
      continue;
    }
    const size_t buffer = size_t{2} + static_cast<uint32_t>(entry.ref.buffer_index);
    const int64_t end = static_cast<uint32_t>(entry.ref.offset) + size;
    if (buffer >= array->buffers.size() || end > array->buffers[buffer]->size()) fail("a text column is damaged");
    const char* text = array->buffers[buffer]->data_as<char>() + end - size;
    std::cmp_less_equal(end + kPadding, array->buffers[buffer]->size()) ? copy_padded(&bytes[offsets[row]], text, size)
                                                                        : std::copy_n(text, size, &bytes[offsets[row]]);
  }
  return make_texts(std::move(offsets), std::move(bytes), valid.all() ? Mask() : valid_mask(wrapped));
}

/// The views point into the column's own bytes, which a dictionary shares with rows that are not its own.
ArrowColumn export_views(const Column& column) {
  const Texts texts(column);
  const Column& entries = column->dictionary ? column->dictionary : column;
  RawVector<std::array<uint32_t, 4>> views(texts.entries);
  for (size_t entry = 0; entry < texts.entries; ++entry) {
    const std::string_view text = texts.entry(entry);
    const auto [front, back] = head_of<2>(text);
    const bool within = text.size() <= arrow::BinaryViewType::kInlineSize;
    views[entry] = {static_cast<uint32_t>(text.size()), static_cast<uint32_t>(front),
                    within ? static_cast<uint32_t>(front >> 32U) : 0,
                    static_cast<uint32_t>(within ? back : texts.offsets[entry])};
  }
  if (texts.indices != nullptr) {
    decltype(views) taken(texts.size());
    std::transform(texts.indices, texts.indices + texts.size(), taken.begin(),
                   [of = views.data()](Row entry) { return of[entry]; });
    views = std::move(taken);
  }
  ArrowColumn array =
      lend(make_values(std::move(views), texts.valid.all() ? Mask() : valid_mask(column)), arrow::utf8_view());
  array->buffers.push_back(bytes_of(entries));
  return array;
}

/// Our dictionaries may repeat an entry or hold unused ones; other programs expect neither.
ArrowColumn export_dictionary(const Column& column, const std::shared_ptr<arrow::DataType>& type) {
  const auto& layout = static_cast<const arrow::DictionaryType&>(*type);
  const Mask valid = valid_mask(column);
  const Rows present = rows_where(valid);
  Rows distinct;
  const Rows ids = KeyIndex().insert(HashedKeys(column), present, distinct);
  Rows indices(length(column), 0);
  for (size_t i = 0; i < present.size(); ++i) indices[present[i]] = ids[i];
  ArrowColumn encoded = cast(lend(make_values(std::move(indices), valid), arrow::int32()), layout.index_type())->Copy();
  encoded->type = type;
  encoded->dictionary = export_column(take(column, distinct), layout.value_type());
  return encoded;
}

}  // namespace

Schema from_arrow(const arrow::Schema& schema) {
  Schema ours;
  for (const auto& field : schema.fields()) {
    const Type type = from_arrow(carried_as(field->type()));
    const bool undeclared = type.is_text() && field->metadata() && field->metadata()->Contains(kUndeclared);
    ours.add({ours.free_name(field->name()), undeclared ? undeclared_type(*field->metadata()) : type});
  }
  return ours;
}

std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema) {
  arrow::FieldVector fields;
  for (const Field& field : schema) {
    auto type = to_arrow(field.type);
    if (type->id() == arrow::Type::DICTIONARY) {  // a reshape may bring more values together than narrow indices reach
      const auto& layout = static_cast<const arrow::DictionaryType&>(*type);
      if (layout.index_type()->byte_width() < 4) type = arrow::dictionary(arrow::int32(), layout.value_type());
    }
    const bool undeclared = field.type.kind == Kind::undeclared;
    const std::string mark(kUndeclaredAs[static_cast<size_t>(field.type.json)]);
    fields.push_back(
        arrow::field(field.name, type, undeclared ? arrow::key_value_metadata({kUndeclared}, {mark}) : nullptr));
  }
  return arrow::schema(std::move(fields));
}

Column import_column(const ArrowColumn& array) {
  const arrow::Type::type id = array->type->id();
  if (id == arrow::Type::NA) return make_nulls(Type::null(), array->length);
  if (array->dictionary && id == arrow::Type::DICTIONARY) return import_dictionary(array);
  if (is_json_text(*array->type)) return import_column(retyped(array, storage_of(array->type)));
  if (id == arrow::Type::STRING_VIEW) return import_views(array);
  if (id == arrow::Type::LARGE_STRING) return import_column(cast(array, arrow::utf8()));
  // An empty array need not have buffers.
  const bool empty = array->length == 0;
  if (id == arrow::Type::STRING || id == arrow::Type::BINARY) return empty ? make_nulls({}, 0) : import_texts(array);
  if (id == arrow::Type::BOOL)
    return empty ? make_bools({}) : std::make_shared<Array>(borrow(array, Array::Layout::bits));
  const int width = array->dictionary ? 0 : array->type->byte_width();
  if (width <= 0 || width > 16 || !std::has_single_bit(static_cast<unsigned>(width))) return import_foreign(array);
  return empty ? with_width(width, []<class T>(T) { return make_values(RawVector<T>()); })
               : import_values(array, width);
}

Column checked_text(Column text, std::string_view file) {
  if (is_utf8(Texts(text).all_bytes())) return text;
  throw RunError(Code::encoding, fmt::format("{} has a text column that is not UTF-8", file));
}

ArrowColumn export_column(const Column& column, const std::shared_ptr<arrow::DataType>& type, bool in_memory) {
  ROWTURN_ASSERT(!is_pruned(column));
  if (has_no_values(column)) return checked(arrow::MakeArrayOfNull(type, static_cast<int64_t>(length(column))))->data();
  if (column->layout == Array::Layout::foreign) return unwrap(column);
  if (!holds_text(column)) return lend(column, type);
  if (is_json_text(*type)) return retyped(export_column(column, storage_of(type), in_memory), type);
  if (type->id() == arrow::Type::DICTIONARY) return export_dictionary(column, type);
  if (type->id() == arrow::Type::STRING_VIEW && in_memory &&
      length(column->dictionary ? column->dictionary : column) <= length(column)) {
    return export_views(column);
  }
  return cast(lend(flatten(column), type->id() == arrow::Type::BINARY ? type : arrow::utf8()), type);
}

std::shared_ptr<arrow::RecordBatch> export_batch(const Batch& batch, const std::shared_ptr<arrow::Schema>& schema,
                                                 bool in_memory) {
  std::vector<ArrowColumn> arrays;
  for (const Column& column : batch.columns)
    arrays.push_back(export_column(column, schema->field(static_cast<int>(arrays.size()))->type(), in_memory));
  return arrow::RecordBatch::Make(schema, static_cast<int64_t>(batch.rows), std::move(arrays));
}

Batch wrap(const arrow::RecordBatch& batch, const std::vector<bool>& used, Origins origins) {
  Batch wrapped{{}, static_cast<size_t>(batch.num_rows()), std::move(origins)};
  for (const ArrowColumn& array : batch.column_data()) {
    wrapped.columns.push_back(used[wrapped.columns.size()]
                                  ? std::make_shared<Array>(borrow(array, Array::Layout::foreign))
                                  : make_pruned(wrapped.rows));
  }
  return wrapped;
}

ArrowColumn unwrap(const Column& column) {
  const auto& whole = *static_cast<const arrow::ArrayData*>(column->values);
  if (length(column) == static_cast<size_t>(whole.length))
    return whole.Copy();  // it may be unchecked, and Slice aborts
  return whole.Slice(static_cast<int64_t>(column->offset) - whole.offset, static_cast<int64_t>(length(column)));
}

ArrowColumn cast(const ArrowColumn& array, const std::shared_ptr<arrow::DataType>& type) {
  return array->type->Equals(*type) ? array : checked(arrow::compute::Cast(array, type)).array();
}

}  // namespace rowturn
