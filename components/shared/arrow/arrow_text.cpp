#include "components/shared/arrow/arrow_text.hpp"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/scalar.h>
#include <arrow/util/string.h>

#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/layouts.hpp"
#include "components/shared/arrow/nested_json.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"

namespace rowturn {
namespace {

std::string text_of(const arrow::Scalar& value) {
  if (is_bytes(*value.type)) return "\\x" + arrow::HexEncode(static_cast<const arrow::BaseBinaryScalar&>(value).view());
  return escape_bad_bytes(value.ToString());
}

Column with_commas(const Column& numbers) {
  const Texts texts(numbers);
  TextBuilder changed(texts.size());
  for (size_t row = 0; row < texts.size(); ++row)
    texts.valid[row] ? changed.add_with_comma(texts[row]) : changed.add_null();
  return std::move(changed).finish();
}

}  // namespace

bool is_bytes(const arrow::DataType& type) {
  return arrow::is_binary(type.id()) || type.id() == arrow::Type::BINARY_VIEW ||
         type.id() == arrow::Type::FIXED_SIZE_BINARY;
}

Column arrow_to_text(const ArrowColumn& data, char point) {
  const auto id = data->type->id();
  if (id == arrow::Type::EXTENSION) {
    const auto stored = storage_of(data->type);
    return to_text(import_column(retyped(data, stored)), from_arrow(stored), {point});
  }
  if (arrow::is_nested(id)) return nested_to_json(data);
  if (!is_bytes(*data->type) && arrow::compute::CanCast(*data->type, *arrow::utf8())) {
    Column text = import_column(cast(data, arrow::utf8()));
    // Arrow writes a remark in place of a time that it cannot spell.
    if (Texts(text).all_bytes().find("<value out of range") != std::string_view::npos)
      throw RunError(Code::overflow,
                     fmt::format("a {} lies too far off to be written as text", data->type->ToString()));
    return arrow::is_decimal(id) && point == ',' ? with_commas(text) : text;
  }
  const auto array = arrow::MakeArray(data);
  TextBuilder texts(data->length);
  for (int64_t row = 0; row < array->length(); ++row) {
    const auto value = checked(array->GetScalar(row));
    value->is_valid ? texts.add(text_of(*value)) : texts.add_null();
  }
  return std::move(texts).finish();
}

Column arrow_to_key(const ArrowColumn& data) {
  if (!arrow::is_decimal(data->type->id())) return arrow_to_text(data);
  const auto decimals = std::static_pointer_cast<arrow::FixedSizeBinaryArray>(arrow::MakeArray(data));
  TextBuilder keys(data->length);
  for (int64_t row = 0; row < data->length; ++row) {
    std::string bytes = decimals->GetString(row);
    std::ranges::reverse(bytes);
    bytes[0] = static_cast<char>(bytes[0] ^ 0x80);  // puts the negative first
    decimals->IsValid(row) ? keys.add(arrow::HexEncode(bytes)) : keys.add_null();
  }
  return std::move(keys).finish();
}

}  // namespace rowturn
