#include "components/shared/arrow/layouts.hpp"

#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>

#include "components/shared/arrow/arrow_status.hpp"

namespace rowturn {
namespace {

std::shared_ptr<arrow::DataType> with_fields(const std::shared_ptr<arrow::DataType>& type,
                                             const arrow::FieldVector& fields) {
  switch (type->id()) {
    case arrow::Type::LIST: return arrow::list(fields[0]);
    case arrow::Type::LARGE_LIST: return arrow::large_list(fields[0]);
    case arrow::Type::LIST_VIEW: return arrow::list_view(fields[0]);
    case arrow::Type::LARGE_LIST_VIEW: return arrow::large_list_view(fields[0]);
    case arrow::Type::FIXED_SIZE_LIST:
      return arrow::fixed_size_list(fields[0], static_cast<const arrow::FixedSizeListType&>(*type).list_size());
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(fields[0], static_cast<const arrow::MapType&>(*type).keys_sorted());
    case arrow::Type::STRUCT: return arrow::struct_(fields);
    case arrow::Type::SPARSE_UNION:
      return arrow::sparse_union(fields, static_cast<const arrow::UnionType&>(*type).type_codes());
    case arrow::Type::DENSE_UNION:
      return arrow::dense_union(fields, static_cast<const arrow::UnionType&>(*type).type_codes());
    default: return type;
  }
}

}  // namespace

std::shared_ptr<arrow::DataType> storage_of(const std::shared_ptr<arrow::DataType>& type) {
  return type->id() == arrow::Type::EXTENSION ? static_cast<const arrow::ExtensionType&>(*type).storage_type() : type;
}

bool is_json_text(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.json";
}

std::shared_ptr<arrow::DataType> carried_as(const std::shared_ptr<arrow::DataType>& type) {
  if (type->id() != arrow::Type::DICTIONARY || from_arrow(type).is_text()) return type;
  return static_cast<const arrow::DictionaryType&>(*type).value_type();
}

std::shared_ptr<arrow::DataType> without_views(const std::shared_ptr<arrow::DataType>& type) {
  if (type->id() == arrow::Type::STRING_VIEW) return arrow::large_utf8();
  if (type->id() == arrow::Type::BINARY_VIEW) return arrow::large_binary();
  if (const auto storage = storage_of(type); storage != type) {
    const auto plain = without_views(storage);
    return plain == storage ? type : plain;
  }
  if (type->id() == arrow::Type::DICTIONARY) {
    const auto& coded = static_cast<const arrow::DictionaryType&>(*type);
    const auto plain = without_views(coded.value_type());
    return plain == coded.value_type() ? type : arrow::dictionary(coded.index_type(), plain, coded.ordered());
  }
  arrow::FieldVector fields = type->fields();
  for (auto& field : fields) {
    if (const auto plain = without_views(field->type()); plain != field->type()) field = field->WithType(plain);
  }
  return fields == type->fields() ? type : with_fields(type, fields);
}

ArrowColumn without_views(const ArrowColumn& array) {
  const auto plain = without_views(array->type);
  if (plain == array->type) return array;
  // A slice still has the children of all rows. Joining it to nothing leaves it its own.
  return retyped(checked(arrow::Concatenate({arrow::MakeArray(array)}))->data(), plain);
}

ArrowColumn retyped(const ArrowColumn& array, const std::shared_ptr<arrow::DataType>& type) {
  if (array->type->Equals(*type)) return array;
  const auto stored = storage_of(type);
  ArrowColumn copy = array->Copy();
  copy->type = storage_of(array->type);
  if (arrow::is_binary_view_like(copy->type->id())) copy = cast(copy, stored)->Copy();
  copy->type = type;
  for (int i = 0; i < stored->num_fields(); ++i)
    copy->child_data[i] = retyped(copy->child_data[i], stored->field(i)->type());
  if (copy->dictionary)
    copy->dictionary = retyped(copy->dictionary, static_cast<const arrow::DictionaryType&>(*stored).value_type());
  return copy;
}

}  // namespace rowturn
