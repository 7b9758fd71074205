#pragma once

#include "core/options/types.hpp"

namespace rowturn {

/// The options that turn a source's text fields into values.
struct FieldOptions {
  Types types;
  std::vector<std::string> nulls{""};
  NumberFormat marks;

  void declare(Options& options);
  void check() const { check_marks(marks); }

  /// The `declared` types, with the source's nulls and marks filled in.
  std::vector<TypeSpec> specs(std::span<const std::optional<TypeSpec>> declared, bool semicolon_file = false) const;
};

Schema typed_schema(const Schema& columns, const std::vector<TypeSpec>& specs);

}  // namespace rowturn
