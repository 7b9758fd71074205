#pragma once

#include "components/shared/expression/syntax.hpp"
#include "components/shared/expression/term.hpp"

namespace rowturn {

/// An SSIS expression, checked against an input's columns and the run's parameters.
class Expression {
 public:
  /// Refuses a fault in the text or its types, pointing at the character.
  Expression(std::string text, const Schema& input, const Run& run);

  const Type& type() const { return root_.type; }
  const Syntax& syntax() const { return syntax_; }
  /// The input columns that it reads.
  const std::vector<size_t>& columns() const { return columns_; }

  /// A row whose value cannot be made is null, and is reported against `column`. Rows outside `active`, unless that is
  /// empty, are never at fault.
  Column evaluate(const Batch& batch, MaskView active, Faults& faults, std::string_view column) const;

 private:
  Term check(Syntax& syntax, const Schema& input, const Run& run);
  Term build(const Syntax& syntax, const Terms& operands, const Schema& input, const Run& run);

  std::string text_;
  Syntax syntax_;
  std::vector<size_t> columns_;
  Term root_;
};

/// The full name of a date part: "month" for "mm".
std::string_view date_part_name(const std::string& spelling);

/// The value of a property expression, which reads no column.
Json evaluate_property(const std::string& text, const Run& run);

}  // namespace rowturn
