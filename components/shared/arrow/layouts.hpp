#pragma once

#include "components/shared/arrow/interchange.hpp"

// The same values under another of Arrow's types.

namespace rowturn {

/// An extension's storage, or the type itself.
std::shared_ptr<arrow::DataType> storage_of(const std::shared_ptr<arrow::DataType>& type);
/// Whether it is the extension that marks text as JSON.
bool is_json_text(const arrow::DataType& type);

/// Only text stays encoded: any other dictionary is imported as its values.
std::shared_ptr<arrow::DataType> carried_as(const std::shared_ptr<arrow::DataType>& type);

/// With large strings and binaries in place of views, at any depth. Arrow cannot take rows of views, and would write
/// the bytes of all rows with each slice of them.
std::shared_ptr<arrow::DataType> without_views(const std::shared_ptr<arrow::DataType>& type);
ArrowColumn without_views(const ArrowColumn& array);

/// The array under a type that differs only in extensions, or in having no views.
ArrowColumn retyped(const ArrowColumn& array, const std::shared_ptr<arrow::DataType>& type);

}  // namespace rowturn
