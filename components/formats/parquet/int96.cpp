#include "components/formats/parquet/int96.hpp"

#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "core/base/errors.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

struct Int96Needs {
  bool nanoseconds = false;
  bool far_years = false;
};

void survey_chunk(parquet::Int96Reader& chunk, Int96Needs& needs) {
  constexpr int64_t kBatch = 4096;
  std::vector<parquet::Int96> values(kBatch);
  std::vector<int16_t> definitions(kBatch);
  std::vector<int16_t> repetitions(kBatch);
  for (int64_t count = 0; chunk.ReadBatch(kBatch, definitions.data(), repetitions.data(), values.data(), &count) > 0;) {
    for (const parquet::Int96& value : std::span(values).first(count)) {
      const Int128 nanos = (Int128{value.value[2]} - parquet::kJulianToUnixEpochDays) * parquet::kNanosecondsPerDay +
                           parquet::DecodeInt96Timestamp(value).nanoseconds;
      needs.nanoseconds |= parquet::DecodeInt96Timestamp(value).nanoseconds % kNanosPerMicro != 0;
      needs.far_years |= nanos < INT64_MIN || nanos > INT64_MAX;
    }
  }
}

void survey_field(parquet::ParquetFileReader& file, const parquet::arrow::SchemaField& field, Int96Needs& needs) {
  for (const auto& child : field.children) survey_field(file, child, needs);
  const auto metadata = file.metadata();
  if (!field.is_leaf() || metadata->schema()->Column(field.column_index)->physical_type() != parquet::Type::INT96)
    return;
  for (int group = 0; group < metadata->num_row_groups(); ++group)
    survey_chunk(static_cast<parquet::Int96Reader&>(*file.RowGroup(group)->Column(field.column_index)), needs);
}

}  // namespace

std::vector<Int96As> survey_int96(parquet::arrow::FileReader& file, std::string_view doing) try {
  const auto& fields = file.manifest().schema_fields;
  std::vector<Int96As> columns(fields.size(), Int96As::micros);
  // Spark, which writes most of them, has nothing finer than a microsecond.
  const auto notes = file.parquet_reader()->metadata()->key_value_metadata();
  if (notes && notes->Contains("org.apache.spark.version") && !notes->Contains("ARROW:schema")) return columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    Int96Needs needs;
    survey_field(*file.parquet_reader(), fields[i], needs);
    if (!needs.nanoseconds) continue;
    if (needs.far_years && !fields[i].is_leaf()) {
      fail("{}: the timestamps in {} have nanoseconds and years outside 1677 to 2262, and no type holds both", doing,
           quote(fields[i].field->name()));
    }
    columns[i] = needs.far_years ? Int96As::text : Int96As::nanos;
  }
  return columns;
} catch (const parquet::ParquetException& error) {
  fail("{}: {}", doing, error.what());
}

Column int96_texts(const Column& micros, const Column& nanos) {
  const Validity valid(micros);
  TextBuilder texts(length(micros));
  std::array<char, kLongestWallTime> text;
  for (size_t row = 0; row < length(micros); ++row) {
    const uint64_t whole = values_of<uint64_t>(micros)[row];
    const WallTime time{.micros = static_cast<int64_t>(whole),
                        .nanos = static_cast<int>(values_of<uint64_t>(nanos)[row] - whole * kNanosPerMicro),
                        .decimals = kNanoDecimals};
    valid[row] ? texts.add({text.data(), write_wall_time(text.data(), time, false)}) : texts.add_null();
  }
  return std::move(texts).finish();
}

}  // namespace rowturn
