#pragma once

#include <parquet/arrow/reader.h>

#include "core/data/column.hpp"

namespace rowturn {

/// INT96 timestamps have nanoseconds and reach any year, which no 64 bits do: nanoseconds end in 2262, and so lack the
/// 9999-12-31 that Spark and Hive write. A column is read as the first of these that holds all its values.
enum class Int96As : uint8_t { micros, nanos, text };

/// For each column of a file, of which it reads those that have INT96 values.
std::vector<Int96As> survey_int96(parquet::arrow::FileReader& file, std::string_view doing);

/// The texts of one column that was read in both units, where the nanoseconds have wrapped around.
Column int96_texts(const Column& micros, const Column& nanos);

}  // namespace rowturn
