#include "components/shared/expression/expression.hpp"

#include <charconv>

#include "core/convert/format.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

Term literal(const std::string& text, const Type& type) {
  return Term::constant(make_text(text), {Kind::string}).as(type);
}

Term number(const std::string& text) {
  if (text.starts_with("0x")) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
    if (error != std::errc() || end != text.data() + text.size()) refuse("{} is no hexadecimal int64", text);
    return literal(std::to_string(value), {Kind::int64});
  }
  Numeral numeral;
  if (parse_numeral(text, {.decimal = '.'}, numeral) != nullptr) {
    refuse("{} is not a number; a column's name that starts with a digit stands in [brackets]", quote(text));
  }
  if (text.find('e') != std::string::npos) return literal(text, {Kind::float64});
  if (int64_t whole = 0; text.find('.') == std::string::npos && parse_integer(text, {}, whole) == nullptr)
    return literal(text, {Kind::int64});
  const int64_t precision = std::max({std::ssize(numeral.digits), -numeral.exponent, int64_t{1}});
  if (precision > kMaxPrecision) refuse("{} has more than 38 digits; as {}e0 it is a float", text, text);
  return literal(text, Type::decimal(static_cast<int>(precision), static_cast<int>(-numeral.exponent)));
}

/// Text that is made from one column spells its numbers as that does, unless the expression itself deals with marks.
void keep_marks(const Terms& operands, Type& result) {
  std::shared_ptr<const NumberFormat> marks;
  for (const Term& operand : operands) {
    if (!operand.type.is_text()) continue;
    if (operand.literal ? operand.literal->find_first_of(".,") != std::string::npos : marks || !operand.type.marks)
      return;
    if (!operand.literal) marks = operand.type.marks;
  }
  if (marks) result.marks = std::move(marks);
}

Term parameter(const std::string& name, const Json& parameters) {
  if (!parameters.contains(name)) {
    std::vector<std::string_view> names;
    for (const auto& entry : parameters.get_ref<const Json::object_t&>()) names.emplace_back(entry.first);
    refuse("there is no parameter {}{}", quote(name), suggest(name, names));
  }
  const Constant value = Constant::of(parameters[name]);
  return Term::constant(value.column, value.type);
}

}  // namespace

Expression::Expression(std::string text, const Schema& input, const Run& run)
    : text_(std::move(text)), syntax_(Syntax::parse(text_)), root_(check(syntax_, input, run)) {}

Term Expression::check(Syntax& syntax, const Schema& input, const Run& run) {
  Terms operands;
  for (Syntax& operand : syntax.operands) operands.push_back(check(operand, input, run));
  try {
    Term term = build(syntax, operands, input, run);
    if (term.type.is_text()) keep_marks(operands, term.type);
    syntax.type = term.type.native();
    return term;
  } catch (const PackageError& error) {
    refuse("{},{}", error.diagnostic(), point_at(text_, syntax.at));
  }
}

Term Expression::build(const Syntax& syntax, const Terms& operands, const Schema& input, const Run& run) {
  switch (syntax.form) {
    case Syntax::Form::number: return number(syntax.text);
    case Syntax::Form::string: return literal(syntax.text, {Kind::string});
    case Syntax::Form::boolean: return literal(syntax.text, {Kind::boolean});
    case Syntax::Form::parameter: return parameter(syntax.text, run.parameters);
    case Syntax::Form::cast: return apply_cast(syntax.text, syntax.sizes, operands[0]);
    case Syntax::Form::operation: return apply_operator(syntax.text, operands);
    case Syntax::Form::call: return apply_function(syntax.text, operands, run);
    case Syntax::Form::null: {
      const Type type = type_for(syntax.text, syntax.sizes);
      Term null = Term::constant(make_nulls(type, 1), type);
      null.is_instant = true;  // in any zone
      return null;
    }
    default: {
      const size_t column = input.column(syntax.text);
      if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
      const Term read{input[column].type, [column](const Scope& scope) { return scope.batch.columns[column]; },
                      input[column].name};
      return read.as(read.type.working());
    }
  }
}

Column Expression::evaluate(const Batch& batch, MaskView active, Faults& faults, std::string_view column) const {
  const Mask all(active.empty() ? batch.rows : 0, 1);
  Mask sound(batch.rows, 1);
  const Column values = root_.run({batch, active.empty() ? MaskView(all) : active, sound, faults, column, text_});
  return std::ranges::find(sound, 0) == sound.end() ? values : keep_valid(values, sound);
}

Json evaluate_property(const std::string& text, const Run& run) {
  const Expression expression(text, {}, run);
  Faults faults;
  const std::optional<std::string> value = text_at(expression.evaluate({{}, 1}, {}, faults, {}), expression.type(), 0);
  if (!faults.empty()) refuse("{}", std::move(faults).decisive().front().message);
  if (!value) return {};
  if (expression.type().kind == Kind::boolean) return *value == "true";
  return expression.type().is_number() && Json::accept(*value) && survives_as_json(*value) ? Json::parse(*value)
                                                                                           : Json(*value);
}

}  // namespace rowturn
