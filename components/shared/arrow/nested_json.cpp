#include "components/shared/arrow/nested_json.hpp"

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>

#include <nlohmann/json.hpp>

#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/layouts.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"
#include "core/convert/json_kinds.hpp"

namespace rowturn {
namespace {

std::string json_string(std::string_view text) { return nlohmann::json(escape_bad_bytes(text)).dump(); }

/// Values of any type as JSON, with `null` spelt out.
Column json_values(const arrow::Array& array) {
  const auto held = carried_as(array.type());
  const Type type = from_arrow(held);
  const auto id = storage_of(held)->id();
  const bool is_bare = type.is_nested() || id == arrow::Type::BOOL;
  const bool is_number = arrow::is_numeric(id) || arrow::is_decimal(id);
  const Column spelt = to_text(import_column(array.data()), type);
  const Texts texts(spelt);
  TextBuilder values(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = texts.valid[row] ? texts[row] : "null";
    if (!texts.valid[row] || is_bare || (is_number && is_digit(text.back()))) {
      values.add(text);
    } else {
      const auto json = type.json == JsonValues::none ? std::nullopt : json_on_one_line(text);
      values.add(json ? *json : json_string(text));
    }
  }
  return std::move(values).finish();
}

/// `write(row, text)` appends the JSON of a row that is not null.
template <class Write>
Column json_rows(const arrow::Array& array, Write write) {
  TextBuilder rows(array.length());
  std::string text;
  for (int64_t row = 0; row < array.length(); ++row) {
    text.clear();
    if (array.IsValid(row)) write(row, text);
    array.IsValid(row) ? rows.add(text) : rows.add_null();
  }
  return std::move(rows).finish();
}

template <class Lists>
Column lists_to_json(const arrow::Array& array) {
  const auto& lists = static_cast<const Lists&>(array);
  const Column items = json_values(*checked(lists.Flatten()));
  size_t next = 0;
  return json_rows(lists, [&](int64_t row, std::string& text) {
    text += '[';
    for (int64_t i = 0; i < lists.value_length(row); ++i)
      text.append(i == 0 ? "" : ",").append(text_of_row(items, next++));
    text += ']';
  });
}

Column structs_to_json(const arrow::StructArray& structs) {
  std::vector<std::pair<std::string, Column>> members;
  for (int i = 0; i < structs.num_fields(); ++i) {
    members.emplace_back((i == 0 ? "" : ",") + json_string(structs.type()->field(i)->name()) + ":",
                         json_values(*checked(structs.GetFlattenedField(i))));
  }
  return json_rows(structs, [&](int64_t row, std::string& text) {
    text += '{';
    for (const auto& [key, values] : members) text.append(key).append(text_of_row(values, row));
    text += '}';
  });
}

/// Unions and runs, where each row stands for one value of a child.
Column choices_to_json(const arrow::Array& array) {
  return json_rows(array, [&](int64_t row, std::string& text) {
    const auto outer = checked(array.GetScalar(row));
    const auto inner = arrow::is_union(array.type_id()) ? static_cast<const arrow::UnionScalar&>(*outer).child_value()
                                                        : static_cast<const arrow::RunEndEncodedScalar&>(*outer).value;
    text = text_of_row(json_values(*checked(arrow::MakeArrayFromScalar(*inner, 1))), 0);
  });
}

}  // namespace

Column nested_to_json(const ArrowColumn& data) {
  const auto array = arrow::MakeArray(data);
  switch (array->type_id()) {
    case arrow::Type::STRUCT: return structs_to_json(static_cast<const arrow::StructArray&>(*array));
    case arrow::Type::MAP:
    case arrow::Type::LIST: return lists_to_json<arrow::ListArray>(*array);
    case arrow::Type::LARGE_LIST: return lists_to_json<arrow::LargeListArray>(*array);
    case arrow::Type::LIST_VIEW: return lists_to_json<arrow::ListViewArray>(*array);
    case arrow::Type::LARGE_LIST_VIEW: return lists_to_json<arrow::LargeListViewArray>(*array);
    case arrow::Type::FIXED_SIZE_LIST: return lists_to_json<arrow::FixedSizeListArray>(*array);
    default: return choices_to_json(*array);
  }
}

}  // namespace rowturn
