#pragma once

#include <functional>

#include "core/convert/convert.hpp"
#include "core/data/gather.hpp"
#include "core/operator/context.hpp"

namespace rowturn {

/// One evaluation of an expression over a batch.
struct Scope {
  const Batch& batch;
  MaskView active;  ///< the rows that take this branch; a byte for every row
  Mask& sound;      ///< cleared for a row whose value could not be made
  Faults& faults;
  std::string_view column;
  std::string_view source;

  Scope within(MaskView rows) const { return {batch, rows, sound, faults, column, source}; }
  template <class Describe>
  void report(size_t row, Code code, Describe describe) const {
    if (sound[row] == 0) return;
    sound[row] = code == Code::truncation;
    faults.add(row, code, column, [&] { return diagnose("{}, in {}", describe(), source); });
  }
};

/// Makes a term's column. Copies share their code, so that building a deep expression stays linear.
class Program {
 public:
  template <class Body>
  Program(Body body)  // NOLINT(google-explicit-constructor)
      : body_(std::make_shared<std::function<Column(const Scope&)>>(std::move(body))) {}
  Column operator()(const Scope& scope) const { return (*body_)(scope); }

 private:
  std::shared_ptr<const std::function<Column(const Scope&)>> body_;
};

/// A part of an expression whose types have been checked. It makes a whole column at a time.
struct Term {
  Type type;
  Program run;
  std::string name;                    ///< of the column that it comes from, for messages
  std::optional<std::string> literal;  ///< its text, if it is a constant string
  // These two let a timestamp without a zone meet one that has a zone.
  std::optional<std::string> cast_from;  ///< the literal that it was cast from
  bool is_instant = false;               ///< its type says how far it is ahead of UTC, as for GETDATE

  static Term constant(Column value, Type type);
  /// The same values in a type that they widen or convert to.
  Term as(const Type& other) const;
  /// Refuses a term of another type than `wanted`, which is described as `noun`, unless it is a bare null.
  Term expect(bool fits, const Type& wanted, std::string_view noun) const;
  /// The same for any number, which keeps its type.
  Term number() const;
};
using Terms = std::vector<Term>;

// The builders below refuse operands of the wrong type.
Term apply_operator(std::string_view symbol, const Terms& operands);
Term apply_arithmetic(char symbol, const Term& left, const Term& right);
Term apply_function(const std::string& name, const Terms& arguments, const Run& run);
Term apply_cast(const std::string& ssis_type, std::span<const int> sizes, const Term& operand);
Type type_for(const std::string& ssis_type, std::span<const int> sizes);
Term is_null(const Term& term);
/// The type of two branches. Numbers always have one; a value that does not fit it is an overflow.
Type type_of_either(const Term& a, const Term& b);
/// For each row, `yes` if `condition` is true, `no` if it is false, and otherwise null. Only that branch can be at
/// fault.
Term choose(const Term& condition, const Term& yes, const Term& no);

}  // namespace rowturn
