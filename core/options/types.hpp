#pragma once

#include "core/convert/convert.hpp"
#include "core/options/selector.hpp"

namespace rowturn {

/// A type's name, or an object with `type`, `format`, `decimal`, `thousands` and `null`.
void read_option(const Json& json, TypeSpec& spec, OptionContext& reading);
Json option_schema(Of<TypeSpec>);

/// Declares `decimal` and `thousands`.
void declare_marks(Options& options, NumberFormat& marks);
void check_marks(const NumberFormat& marks);

/// A `types` option.
struct Types {
  struct Rule {
    std::optional<Selector> columns;  ///< all the rest if unset
    TypeSpec as;
    void declare(Options& options);
  };
  std::vector<Rule> rules;

  /// The type that each column of `schema` is given, if any.
  std::vector<std::optional<TypeSpec>> of(const Schema& schema) const;
};
void read_option(const Json& json, Types& types, OptionContext& reading);
Json option_schema(Of<Types>);

/// A JSON value as a column of one row. Null has `Type::null()`, which meets every other.
struct Constant {
  Column column;
  Type type;
  std::string text;  ///< as the package wrote it

  static Constant of(const Json& json);
  /// The value in another type; refuses one that does not convert.
  Column as(const TypeSpec& spec) const;
};

}  // namespace rowturn
