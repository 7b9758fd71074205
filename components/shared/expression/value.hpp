#pragma once

#include "core/operator/component.hpp"
#include "core/options/types.hpp"

namespace rowturn {

class Expression;

/// A column, a constant or an expression, bound to an input's columns.
class BoundValue {
 public:
  static BoundValue of_column(const Schema& input, size_t column, std::string name);
  static BoundValue of_constant(const Json& json);
  static BoundValue of_expression(const std::string& text, const Schema& input, const Run& run);
  /// Refuses an expression that is not true or false.
  static BoundValue of_condition(const std::string& text, const Schema& input, const Run& run);

  /// Named as the package wrote it: the column's name, the expression's text, or "constant".
  Field field;
  std::string fault_column;   ///< what error rows blame
  std::vector<size_t> reads;  ///< input columns
  std::optional<Constant> constant;

  const Expression* expression() const { return expression_.get(); }
  bool can_fail() const { return expression_ != nullptr; }
  /// Only the rows in `active` (all, if it is empty) can be at fault; the values of the others are unspecified.
  Column evaluate(const Batch& batch, Faults& faults, MaskView active = {}) const;
  void mark_read(Usage& input) const;
  /// Gives a value that can only be null another type.
  void widen_nulls(Type type);

 private:
  std::shared_ptr<const Expression> expression_;
  bool only_nulls_ = false;
};

/// A column's name, `{"column": NAME}`, `{"const": JSON}` or `{"expr": TEXT}`.
struct Value {
  std::optional<std::string> column;
  std::optional<Json> constant;
  std::optional<Verbatim> expr;

  void declare(Options& options);
  void check() const;
  BoundValue bind(const Schema& input, const Run& run) const;
  bool operator==(const Value&) const = default;
};

/// A value with an optional `name`.
struct NamedValue : Value {
  std::optional<std::string> name;

  void declare(Options& options);
  BoundValue bind(const Schema& input, const Run& run) const;
};

}  // namespace rowturn
