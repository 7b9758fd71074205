#include "components/shared/text/text_columns.hpp"

namespace rowturn {

void FieldOptions::declare(Options& options) {
  options.optional("types", types, R"(Each column's type, or "infer". A column without one stays exact text.)");
  options.optional("null", nulls, "Texts that mean null.");
  declare_marks(options, marks);
}

std::vector<TypeSpec> FieldOptions::specs(std::span<const std::optional<TypeSpec>> declared,
                                          bool semicolon_file) const {
  std::vector<TypeSpec> all;
  for (const std::optional<TypeSpec>& given : declared) {
    TypeSpec& spec = all.emplace_back(given.value_or(TypeSpec()));
    spec.nulls.insert(spec.nulls.end(), nulls.begin(), nulls.end());
    spec.marks = spec.marks.over(marks);
    spec.marks.point_may_group = spec.marks.comma_may_divide = semicolon_file;
  }
  return all;
}

Schema typed_schema(const Schema& columns, const std::vector<TypeSpec>& specs) {
  Schema schema;
  for (const Field& field : columns) schema.add(specs[schema.size()].field(field.name));
  schema.explain_missing = columns.explain_missing;
  return schema;
}

}  // namespace rowturn
