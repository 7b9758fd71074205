#include "components/shared/expression/value.hpp"

#include "components/shared/expression/expression.hpp"

namespace rowturn {

BoundValue BoundValue::of_column(const Schema& input, size_t column, std::string name) {
  BoundValue value;
  value.field = {std::move(name), input[column].type, input[column].origin};
  value.fault_column = input[column].name;
  value.reads = {column};
  return value;
}

BoundValue BoundValue::of_constant(const Json& json) {
  BoundValue value;
  value.constant = Constant::of(json);
  value.field = {"constant", value.constant->type};
  return value;
}

BoundValue BoundValue::of_expression(const std::string& text, const Schema& input, const Run& run) {
  BoundValue value;
  value.expression_ = std::make_shared<Expression>(text, input, run);
  value.field = {text, value.expression_->type()};
  value.reads = value.expression_->columns();
  value.fault_column = value.reads.size() == 1 ? input[value.reads[0]].name : "";
  return value;
}

BoundValue BoundValue::of_condition(const std::string& text, const Schema& input, const Run& run) {
  BoundValue value = of_expression(text, input, run);
  if (value.field.type.kind != Kind::boolean)
    refuse("{} is {}, where true or false is needed", quote(text), value.field.type.name());
  return value;
}

Column BoundValue::evaluate(const Batch& batch, Faults& faults, MaskView active) const {
  if (only_nulls_) return make_nulls(field.type, batch.rows);
  if (expression_) return expression_->evaluate(batch, active, faults, fault_column);
  return constant ? repeat(constant->column, batch.rows) : batch.columns[reads[0]];
}

void BoundValue::widen_nulls(Type type) {
  field.type = std::move(type);
  only_nulls_ = true;
}

void BoundValue::mark_read(Usage& input) const {
  for (const size_t column : reads) input[column] = true;
}

void Value::declare(Options& options) {
  options.optional("column", column, "A column of the input.");
  options.optional("const", constant, "A constant.");
  options.optional("expr", expr, "An expression.");
  options.shorthand("column");
}

void Value::check() const {
  if ((column ? 1 : 0) + (constant ? 1 : 0) + (expr ? 1 : 0) != 1)
    refuse(R"(give one of "column", "const" and "expr")");
}

BoundValue Value::bind(const Schema& input, const Run& run) const {
  if (column) return BoundValue::of_column(input, input.column(*column), *column);
  return constant ? BoundValue::of_constant(*constant)
                  : BoundValue::of_expression(expr.value_or(Verbatim()).text, input, run);
}

void NamedValue::declare(Options& options) {
  Value::declare(options);
  options.optional("name", name, "Its name in the output.");
}

BoundValue NamedValue::bind(const Schema& input, const Run& run) const {
  BoundValue bound = Value::bind(input, run);
  if (name) bound.field.name = *name;
  return bound;
}

}  // namespace rowturn
