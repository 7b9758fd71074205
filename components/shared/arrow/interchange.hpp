#pragma once

#include "components/shared/arrow/arrow_type.hpp"
#include "core/data/batch.hpp"

// Between our batches and Arrow's, as files, databases and hosts give and take them.

namespace rowturn {

using ArrowColumn = std::shared_ptr<arrow::ArrayData>;

Schema from_arrow(const arrow::Schema& schema);
/// Undeclared columns are `utf8`, marked in the field's metadata so that they come back undeclared.
std::shared_ptr<arrow::Schema> to_arrow(const Schema& schema);

/// An array of any type and layout as a column. Only text in a layout that we do not use is copied.
Column import_column(const ArrowColumn& array);
/// Fails unless the text is UTF-8, which no file format checks by itself.
Column checked_text(Column text, std::string_view file);
/// A column as an array of `type`, which `to_arrow` gave for the column's own. Only one that stays `in_memory` may keep
/// the bytes of other rows in its buffers.
ArrowColumn export_column(const Column& column, const std::shared_ptr<arrow::DataType>& type, bool in_memory = false);
std::shared_ptr<arrow::RecordBatch> export_batch(const Batch& batch, const std::shared_ptr<arrow::Schema>& schema,
                                                 bool in_memory = false);

/// The `used` columns as they are, to be imported piece by piece. Only `slice` and `unwrap` take them.
Batch wrap(const arrow::RecordBatch& batch, const std::vector<bool>& used, Origins origins);
ArrowColumn unwrap(const Column& column);

/// Fails the run if a value does not fit.
ArrowColumn cast(const ArrowColumn& array, const std::shared_ptr<arrow::DataType>& type);

}  // namespace rowturn
