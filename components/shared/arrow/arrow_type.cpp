#include "components/shared/arrow/arrow_type.hpp"

#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/compute/api_vector.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/arrow_text.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "components/shared/arrow/layouts.hpp"
#include "components/shared/arrow/short_floats.hpp"
#include "components/shared/arrow/uuids.hpp"
#include "core/convert/format.hpp"
#include "core/data/foreign_type.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

bool is_any_text(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY)
    return is_any_text(*static_cast<const arrow::DictionaryType&>(type).value_type());
  return is_json_text(type) || arrow::is_string(type.id()) || type.id() == arrow::Type::STRING_VIEW;
}

constexpr std::array kUnits{arrow::TimeUnit::SECOND, arrow::TimeUnit::MILLI, arrow::TimeUnit::MICRO,
                            arrow::TimeUnit::NANO};

class ArrowType : public ForeignType {
 public:
  explicit ArrowType(std::shared_ptr<arrow::DataType> of_arrow) : type(std::move(of_arrow)) {}

  std::string name() const override { return type->ToString(); }
  bool equals(const ForeignType& other) const override {
    return type->Equals(*static_cast<const ArrowType&>(other).type);
  }
  bool is_binary() const override { return is_bytes(*storage_of(type)); }
  bool is_nested() const override { return arrow::is_nested(storage_of(type)->id()); }

  std::optional<Type> native() const override {
    switch (type->id()) {
      case arrow::Type::INT8:
      case arrow::Type::INT16:
      case arrow::Type::UINT8:
      case arrow::Type::UINT16: return Type{Kind::int32};
      case arrow::Type::UINT32: return Type{Kind::int64};
      case arrow::Type::UINT64: return Type::decimal(20, 0);
      case arrow::Type::HALF_FLOAT:
      case arrow::Type::FLOAT: return Type{Kind::float64};
      case arrow::Type::DATE64: return Type{Kind::date};
      case arrow::Type::TIMESTAMP: return Type{Kind::timestamp};
      case arrow::Type::DECIMAL32:
      case arrow::Type::DECIMAL64: {
        const auto& exact = static_cast<const arrow::DecimalType&>(*type);
        const Type wide = from_arrow(arrow::decimal128(exact.precision(), exact.scale()));
        return wide.kind == Kind::decimal ? std::optional(wide) : std::nullopt;
      }
      default: return is_uuid(*type) ? std::optional(Type{Kind::string}) : std::nullopt;
    }
  }

  std::optional<ClockKind> clock() const override {
    if (type->id() != arrow::Type::TIMESTAMP) return std::nullopt;
    const auto& timestamp = static_cast<const arrow::TimestampType&>(*type);
    return ClockKind{3 * static_cast<int>(std::ranges::find(kUnits, timestamp.unit()) - kUnits.begin()),
                     timestamp.timezone()};
  }

  Type with_clock(const ClockKind& clock) const override {
    return from_arrow(arrow::timestamp(kUnits[clock.decimals / 3], clock.zone));
  }

  std::optional<Kind> ticks() const override {
    switch (type->id()) {
      case arrow::Type::TIME32: return Kind::int32;
      case arrow::Type::TIME64:
      case arrow::Type::DATE64:
      case arrow::Type::DURATION:
      case arrow::Type::TIMESTAMP: return Kind::int64;
      default: return std::nullopt;
    }
  }

  Column nulls(size_t rows) const override {
    return import_column(export_column(make_nulls(Type::null(), rows), type));
  }
  Column to_text(const Column& column, char point) const override {
    return arrow_to_text(export_column(column, type), point);
  }
  Column to_key(const Column& column) const override { return arrow_to_key(export_column(column, type)); }

  Column to_native(const Column& column) const override {
    if (is_short_float()) return widen_as_shown(column);
    if (is_uuid(*type)) return uuids_to_text(column);
    const auto converted = arrow::compute::Cast(export_column(column, type), to_arrow(native().value()));
    return converted.ok() ? import_column(converted->array()) : nullptr;
  }

  Column cast(const Column& column, const Type& from) const override {
    if (is_uuid(*type) && from.is_text()) return parse_uuids(column);
    const auto converted = arrow::compute::Cast(export_column(column, to_arrow(from)), type);
    if (!converted.ok()) refuse("cannot convert the value to {}: {}", name(), converted.status().message());
    Column values = import_column(converted->array());
    // Arrow rounds to a short float without a word.
    const Type wide{Kind::float64};
    for (size_t row = 0; is_short_float() && from == wide && row < length(column); ++row) {
      if (text_at(widen_as_shown(slice(values, row, 1)), wide, 0) != text_at(column, wide, row))
        refuse("cannot convert {} to {}: it has too many digits", show(column, wide, row), name());
    }
    return values;
  }

  size_t byte_size(const Column& column) const override {
    return arrow::util::ReferencedBufferSize(*unwrap(column)).ValueOr(static_cast<int64_t>(column->held));
  }

  Column take(const Column& column, std::span<const Row> rows) const override {
    Mask valid(rows.size());
    std::ranges::transform(rows, valid.begin(), [](Row row) { return row >= 0; });
    const ArrowColumn indices = export_column(make_values(Rows(rows), valid), arrow::int32());
    return import_column(checked(arrow::compute::Take(unwrap(column), indices)).array());
  }

  Column concatenate(std::span<const Column> parts) const override {
    arrow::ArrayVector arrays;
    for (const Column& part : parts) arrays.push_back(arrow::MakeArray(unwrap(part)));
    return import_column(checked(arrow::Concatenate(arrays))->data());
  }

  void pack(const Column& column, Bytes& into) const override {
    const ArrowColumn data = unwrap(column);
    const auto batch = arrow::RecordBatch::Make(arrow::schema({arrow::field("", type)}), data->length, {data});
    const auto stream = checked(arrow::io::BufferOutputStream::Create());
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.use_threads = false;
    checked(arrow::ipc::WriteRecordBatchStream({batch}, options, stream.get()));
    into.append(std::string_view(*checked(stream->Finish())));
  }

  Column unpack(std::string_view packed) const override {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    const auto bytes = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::string(packed)));
    const auto reader = checked(arrow::ipc::RecordBatchStreamReader::Open(bytes, options));
    return import_column(retyped(checked(reader->Next())->column_data()[0], type));
  }

  bool is_short_float() const { return type->id() == arrow::Type::FLOAT || type->id() == arrow::Type::HALF_FLOAT; }

  std::shared_ptr<arrow::DataType> type;
};

}  // namespace

Type from_arrow(const std::shared_ptr<arrow::DataType>& type) {
  if (type->id() == arrow::Type::NA) return Type::null();
  if (type->id() == arrow::Type::DECIMAL128) {
    const auto& exact = static_cast<const arrow::Decimal128Type&>(*type);
    if (exact.scale() >= 0 && exact.scale() <= exact.precision())
      return Type::decimal(exact.precision(), exact.scale());
  }
  for (const Kind kind :
       {Kind::string, Kind::boolean, Kind::int32, Kind::int64, Kind::float64, Kind::date, Kind::timestamp}) {
    if (to_arrow(Type{kind})->Equals(*type)) return {kind};
  }
  if (!is_any_text(*type)) return {.kind = Kind::other, .foreign = std::make_shared<ArrowType>(without_views(type))};
  return {.kind = Kind::string,
          .foreign = std::make_shared<ArrowType>(type),
          .json = is_json_text(*type) ? JsonValues::all : JsonValues::none};
}

std::shared_ptr<arrow::DataType> to_arrow(const Type& type) {
  if (type.foreign) return static_cast<const ArrowType&>(*type.foreign).type;
  switch (type.kind) {
    case Kind::boolean: return arrow::boolean();
    case Kind::int32: return arrow::int32();
    case Kind::int64: return arrow::int64();
    case Kind::float64: return arrow::float64();
    case Kind::decimal: return arrow::decimal128(type.size, type.scale);
    case Kind::date: return arrow::date32();
    case Kind::timestamp: return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Kind::other: return arrow::null();
    default: return arrow::utf8();
  }
}

}  // namespace rowturn
