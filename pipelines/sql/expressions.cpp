#include "pipelines/sql/expressions.hpp"

#include "components/expression/expression.hpp"

namespace rowturn::sql {
namespace {

/// Walks an expression whose types have been checked.
class ExpressionWriter {
 public:
  ExpressionWriter(const Schema& input, const Phrases& phrases, const Json& parameters)
      : input_(input), phrases_(phrases), parameters_(parameters) {}

  Sql write(const Syntax& syntax) const {
    std::vector<Sql> operands;
    for (const Syntax& operand : syntax.operands) {
      if (operand.form == Syntax::Form::column && syntax.text != "ISNULL")
        refuse_zone(input_[input_.column(operand.text)]);
      operands.push_back(write(operand));
    }
    Sql sql = build(syntax, std::move(operands));
    sql.type = syntax.type;
    return sql;
  }

 private:
  /// The engine reads such a time in its own zone, which a database does not keep.
  static void refuse_zone(const Field& field) {
    const ClockKind clock = field.type.clock().value_or(ClockKind());
    if (clock.zone.empty() || clock.is_utc()) return;
    refuse(R"(SQL cannot calculate with {} in {}; for UTC, give it the type timestamp in "types")", quote(field.name),
           clock.zone);
  }

  Sql build(const Syntax& syntax, std::vector<Sql> operands) const {
    const std::string& text = syntax.text;
    switch (syntax.form) {
      case Syntax::Form::column: return phrases_.column(input_[input_.column(text)]);
      case Syntax::Form::parameter: return phrases_.literal(Constant::of(parameters_[text]).column, syntax.type);
      case Syntax::Form::null: return phrases_.literal(make_nulls(syntax.type, 1), syntax.type);
      case Syntax::Form::cast: return cast(operands[0], syntax.type);
      case Syntax::Form::operation: return operation(text, std::move(operands), syntax.type);
      case Syntax::Form::call: return call(text, std::move(operands), syntax.type);
      default: break;
    }
    const bool is_hex = syntax.form == Syntax::Form::number && text.starts_with("0x");
    return phrases_.literal(is_hex ? std::to_string(std::stoll(text, nullptr, 16)) : text, syntax.type);
  }

  /// Unlike a `types` option, a cast rounds, and makes -1 of true.
  Sql cast(const Sql& operand, const Type& to) const {
    const Type& from = operand.type;
    if (from.kind == Kind::boolean && to.is_number()) {
      return phrases_.cast(fill("CASE WHEN {0} THEN -1 WHEN NOT {0} THEN 0 END", {phrases_.as_condition(operand)}), to);
    }
    const bool is_exact = to.is_integer() || to.kind == Kind::decimal;
    if (!is_exact || !(from.kind == Kind::float64 || from.scale > to.scale)) return phrases_.convert(operand, {to});
    return phrases_.cast(round(operand, integer(to.scale)), to);
  }

  Sql round(const Sql& number, const Sql& places) const {
    return phrases_.say(number.type.kind == Kind::float64 ? "float ROUND" : "ROUND", {number, places});
  }

  Sql operation(const std::string& symbol, std::vector<Sql> operands, const Type& type) const {
    const Sql& first = operands.front();
    const Sql& last = operands.back();
    if (symbol == "!") return test("NOT {0}", {phrases_.as_condition(first)});
    if (symbol == "&&" || symbol == "||") {
      return test(symbol == "&&" ? "{0} AND {1}" : "{0} OR {1}",
                  {phrases_.as_condition(first), phrases_.as_condition(last)});
    }
    if (symbol == "?") {
      return fill("CASE WHEN {0} THEN {1} WHEN NOT {0} THEN {2} END",
                  {phrases_.as_condition(first), phrases_.widen(operands[1], type), phrases_.widen(last, type)});
    }
    if (type.kind == Kind::boolean) return compare(symbol, std::move(operands));
    if (type.is_text()) return phrases_.say("join", {phrases_.as_text(first), phrases_.as_text(last)});
    if (symbol.find_first_of("&|^~") != std::string::npos) return phrases_.say(symbol, operands);
    if (operands.size() == 1) return fill("-{0}", operands);
    if (symbol == "%" || (symbol == "/" && type.kind != Kind::float64)) {
      const char* kind = type.is_integer() ? "integer " : type.kind == Kind::decimal ? "decimal " : "float ";
      return phrases_.say(kind + symbol, {first, last, integer(type.scale)});
    }
    const auto narrow = std::ranges::find(operands, Kind::int32, [](const Sql& sql) { return sql.type.kind; });
    if (type.is_integer() && narrow != operands.end()) *narrow = phrases_.say("operand", {*narrow});
    return fill("{0} " + symbol + " {1}", operands);
  }

  Sql compare(const std::string& symbol, std::vector<Sql> sides) const {
    const auto any = [&](auto holds) { return holds(sides[0].type) || holds(sides[1].type); };
    const bool are_moments = any(std::mem_fn(&Type::is_moment));
    const bool are_dates = sides[0].type.kind == Kind::date && sides[1].type.kind == Kind::date;
    for (Sql& side : sides) {
      if (are_moments && !are_dates) side = phrases_.convert(side, {{Kind::timestamp}});
      side = side.type.is_text() ? phrases_.as_text(side) : phrases_.as_value(side);
    }
    if (symbol == "==" || symbol == "!=") return test(symbol == "==" ? "{0} = {1}" : "{0} <> {1}", sides);
    return test("{0} " + symbol + " {1}", {phrases_.as_ordered(sides[0]), sides[1]});
  }

  Sql call(const std::string& name, std::vector<Sql> arguments, const Type& type) const {
    if (name == "ISNULL") return test("{0} IS NULL", {phrases_.as_value(arguments[0])});
    if (name == "REPLACENULL")
      return fill("COALESCE({0}, {1})", {phrases_.widen(arguments[0], type), phrases_.widen(arguments[1], type)});
    if (name.starts_with("DATE") || name == "YEAR" || name == "MONTH" || name == "DAY")
      return date_function(name, arguments, phrases_);
    const bool rounds = name == "ROUND" || name == "FLOOR" || name == "CEILING";
    if (rounds && type.is_integer()) return arguments[0];
    for (Sql& argument : arguments) {
      if (argument.type.is_text()) {
        argument = phrases_.as_text(argument);
      } else if (type.kind == Kind::float64 && !rounds) {
        argument = phrases_.widen(argument, type);
      } else if (&argument != arguments.data() && !argument.constant) {
        argument = phrases_.say("count", {argument});
      }
    }
    if (name == "ROUND") return round(arguments[0], arguments[1]);
    if (name.starts_with("TOKEN")) return token(arguments);
    if (name != "FINDSTRING") return phrases_.say(name, arguments);
    Sql found = phrases_.say(arguments[2].text == "1" ? "first FINDSTRING" : name, arguments);
    const Sql& part = arguments[1];
    if (part.constant && !part.constant->text.empty()) return found;
    // SQL finds the empty text everywhere, and SSIS nowhere.
    return fill("{0} * {1}", {found, phrases_.say("SIGN", {phrases_.say("LEN", {part})})});
  }

  Sql token(const std::vector<Sql>& arguments) const {
    const Sql tokens = phrases_.say("tokens", arguments);
    if (arguments.size() == 2)
      return fill("CASE WHEN {0} IS NULL THEN 0 ELSE {1} END", {arguments[0], phrases_.say("token count", {tokens})});
    Sql known = test("{0} IS NOT NULL", {arguments[0]});
    for (const Sql& other : std::span(arguments).subspan(1)) {
      if (!other.constant || has_nulls(other.constant->column))
        known.text += fill(" AND {0} IS NOT NULL", {other}).text;
    }
    return fill("CASE WHEN {0} THEN COALESCE({1}, '') END", {known, phrases_.say("token", {tokens, arguments[2]})});
  }

  const Schema& input_;
  const Phrases& phrases_;
  const Json& parameters_;
};

}  // namespace

Sql value_sql(const BoundValue& value, const Schema& input, const Phrases& phrases, const Json& parameters) {
  if (value.constant) return phrases.literal(value.constant->column, value.constant->type);
  if (value.expression() == nullptr) return phrases.column(input[value.reads[0]]);
  return ExpressionWriter(input, phrases, parameters).write(value.expression()->syntax());
}

}  // namespace rowturn::sql
