#pragma once

#include "components/shared/expression/value.hpp"

// What a bound operator does, in the terms of relational algebra, with every name and default resolved. An operator
// puts one of these in its `description`, or a type of its own for which pipelines/sql has a translator. The names and
// types of its columns are those of its output.

namespace rowturn::described {

struct SortKey {
  enum class Nulls : uint8_t { first, last, as_in_database };
  size_t column;
  bool descending;
  Nulls nulls;  ///< with `as_in_database`, the order of texts is the database's too
};

/// Rows that the package holds.
struct Literals {
  Batch texts;
  std::vector<TypeSpec> specs;
};

struct Projection {
  struct Item {
    BoundValue value;
    std::optional<TypeSpec> as;
  };
  std::vector<Item> items;
};

struct Filter {
  BoundValue condition;
};

struct Sort {
  std::vector<SortKey> keys;
  bool distinct;
};

/// An option that relational algebra has no counterpart to.
struct Untranslatable {
  std::string option;
};

}  // namespace rowturn::described
