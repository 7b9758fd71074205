#include "pipelines/sql/expressions.hpp"

#include <re2/re2.h>

#include "components/shared/expression/expression.hpp"
#include "core/base/unicode.hpp"
#include "pipelines/sql/checks.hpp"

namespace rowturn::sql {
namespace {

Sql all_not_null(std::span<const Sql> values) { return none_null(values).value_or(test("1 = 1", {})); }
Sql not_null(const Sql& value) { return all_not_null({&value, 1}); }

/// Walks an expression whose types have been checked.
class ExpressionWriter {
 public:
  ExpressionWriter(const Schema& input, const Phrases& phrases, const Json& parameters)
      : input_(input), phrases_(phrases), parameters_(parameters) {}

  Sql write(const Syntax& syntax) const {
    size_t checks_before_last = 0;
    std::vector<Sql> operands;
    for (const Syntax& operand : syntax.operands) {
      if (operand.form == Syntax::Form::column && syntax.text != "ISNULL")
        refuse_zone(input_[input_.column(operand.text)]);
      checks_before_last = phrases_.checks->added();
      const std::optional<Sql> needed = need_for_next(syntax.text, operands);
      operands.push_back(needed ? phrases_.checks->within(*needed, [&] { return write(operand); }) : write(operand));
    }
    Sql sql = build(syntax, operands, phrases_.checks->added() > checks_before_last);
    if (phrases_.dialect.empty_text_is_null && syntax.type.is_text() && !operands.empty())
      sql.presence = presence(syntax.text, operands);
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

  /// The rows for which the engine evaluates the operand after `earlier`, unless that is all.
  std::optional<Sql> need_for_next(const std::string& name, const std::vector<Sql>& earlier) const {
    if (earlier.empty()) return std::nullopt;
    if (name == "REPLACENULL") return is_null(earlier[0]);
    if (name != "?" && name != "&&" && name != "||") return std::nullopt;
    const Sql yes = phrases_.as_condition(earlier[0]);
    const Sql no = test("NOT {0}", {yes});
    if (name == "?") return earlier.size() == 1 ? yes : no;
    return none_of({name == "&&" ? no : yes});
  }

  /// See `Sql::presence`.
  std::string presence(const std::string& name, std::vector<Sql> operands) const {
    if (name == "REPLACENULL") return fill("({0} OR {1})", {not_null(operands[0]), not_null(operands[1])}).text;
    if (name == "?") {
      return fill("({0} AND {1} OR NOT {0} AND {2})",
                  {phrases_.as_condition(operands[0]), not_null(operands[1]), not_null(operands[2])})
          .text;
    }
    for (Sql& operand : operands) operand = phrases_.as_value(operand);
    return all_not_null(operands).text;
  }

  Sql is_null(const Sql& value) const {
    return value.presence.empty() ? test("{0} IS NULL", {phrases_.as_value(value)}) : none_of({not_null(value)});
  }

  Sql build(const Syntax& syntax, const std::vector<Sql>& operands, bool may_fail) const {
    const std::string& text = syntax.text;
    switch (syntax.form) {
      case Syntax::Form::column: return phrases_.column(input_[input_.column(text)]);
      case Syntax::Form::parameter: return phrases_.literal(Constant::of(parameters_[text]).column, syntax.type);
      case Syntax::Form::null: return phrases_.literal(make_nulls(syntax.type, 1), syntax.type);
      case Syntax::Form::cast: return cast(operands[0], text, syntax.type);
      case Syntax::Form::operation:
        return text == "&&" || text == "||" ? logic(text == "&&", operands, may_fail)
                                            : operation(text, operands, syntax.type);
      case Syntax::Form::call: return checked_call(text, operands, syntax.type);
      default: break;
    }
    const bool is_hex = syntax.form == Syntax::Form::number && text.starts_with("0x");
    return phrases_.literal(is_hex ? std::to_string(std::stoll(text, nullptr, 16)) : text, syntax.type);
  }

  /// Unlike a `types` option, a cast rounds, drops a time of day, and makes -1 of true.
  Sql cast(Sql operand, const std::string& ssis_type, const Type& to) const {
    if (operand.type.kind == Kind::boolean && to.is_number())
      operand = fill("CASE WHEN {0} THEN -1 WHEN NOT {0} THEN 0 END", {phrases_.as_condition(operand)}, {Kind::int32});
    if (operand.type.is_text() && to.is_integer()) operand = phrases_.convert(operand, {{Kind::int64}});
    const Type from = operand.type;
    if (from.kind == Kind::timestamp && to.kind == Kind::date) return phrases_.say("timestamp to date", {operand});
    if (from.is_number() && to.kind == Kind::boolean) return test("{0} <> 0", {operand});
    if (!from.is_number() || !(to.is_integer() || to.kind == Kind::decimal)) return phrases_.convert(operand, {to});
    if (from.kind == Kind::float64 || from.scale > to.scale) operand = phrases_.round(operand, integer(to.scale));
    static const RE2 kShortInteger("DT_(I[12]|UI[124])");
    if (RE2::FullMatch(ssis_type, kShortInteger)) {
      const int64_t values = int64_t{1} << (8 * (ssis_type.back() - '0'));
      const int64_t least = ssis_type.starts_with("DT_U") ? 0 : -values / 2;
      phrases_.check_range(operand, least, least + values - 1);
    } else {
      phrases_.check_fit(operand, to);
    }
    return phrases_.cast(operand, to);
  }

  /// A database may evaluate both sides of AND and OR, in any order, so a side that may fail stands in a CASE.
  Sql logic(bool needs_both, const std::vector<Sql>& operands, bool may_fail) const {
    const std::vector<Sql> sides{phrases_.as_condition(operands[0]), phrases_.as_condition(operands[1])};
    if (!may_fail) return test(needs_both ? "{0} AND {1}" : "{0} OR {1}", sides);
    return test(needs_both ? "CASE WHEN NOT {0} THEN 0 WHEN NOT {1} THEN 0 WHEN {0} AND {1} THEN 1 END = 1"
                           : "CASE WHEN {0} THEN 1 WHEN {1} THEN 1 WHEN NOT ({0} OR {1}) THEN 0 END = 1",
                sides);
  }

  Sql operation(const std::string& symbol, const std::vector<Sql>& operands, const Type& type) const {
    const Sql& first = operands.front();
    const Sql& last = operands.back();
    if (symbol == "!") return test("NOT {0}", {phrases_.as_condition(first)});
    if (symbol == "?") {
      return fill("CASE WHEN {0} THEN {1} WHEN NOT {0} THEN {2} END",
                  {phrases_.as_condition(first), phrases_.widen(operands[1], type), phrases_.widen(last, type)});
    }
    if (type.kind == Kind::boolean) return compare(symbol, operands);
    if (type.is_text()) return join(operands);
    if (symbol.find_first_of("&|^~") != std::string::npos) return phrases_.say(symbol, operands);
    Sql result = arithmetic(symbol, operands, type);
    result.type = type;
    check_operation(symbol, operands, result, phrases_);
    return result;
  }

  Sql join(const std::vector<Sql>& texts) const {
    Sql joined = phrases_.say("join", {phrases_.as_text(texts[0]), phrases_.as_text(texts[1])});
    const std::optional<Sql> known = phrases_.dialect.empty_text_is_null ? none_null(texts) : std::nullopt;
    return known ? fill("CASE WHEN {0} THEN {1} END", {*known, joined}) : joined;
  }

  Sql arithmetic(const std::string& symbol, std::vector<Sql> operands, const Type& type) const {
    Sql& first = operands[0];
    const bool negates_constant = operands.size() == 1 && first.constant;
    if (negates_constant && type.kind == Kind::int64 && is_digit(first.constant->text[0]))
      return phrases_.literal("-" + first.constant->text, type);
    if (type.is_integer() && symbol != "%" && !first.is_wide) first = phrases_.say("operand", {first});
    const char* kind = type.is_integer() ? "integer " : type.kind == Kind::decimal ? "decimal " : "float ";
    const bool has_word = symbol == "%" || (symbol == "/" && type.kind != Kind::float64);
    Sql result = has_word ? phrases_.say(kind + symbol, {first, operands[1], integer(type.scale)})
                          : fill(operands.size() == 1 ? "-{0}" : "{0} " + symbol + " {1}", operands);
    result.is_wide = symbol != "%";
    return result;
  }

  Sql compare(const std::string& symbol, std::vector<Sql> sides) const {
    const auto any = [&](auto holds) { return holds(sides[0].type) || holds(sides[1].type); };
    const bool are_moments = any(std::mem_fn(&Type::is_moment));
    const bool are_dates = sides[0].type.kind == Kind::date && sides[1].type.kind == Kind::date;
    const bool may_be_empty = !are_moments && !(sides[0].presence.empty() && sides[1].presence.empty());
    for (Sql& side : sides) {
      if (are_moments && !are_dates) side = phrases_.convert(side, {{Kind::timestamp}});
      side = side.type.is_text() ? phrases_.as_text(side) : phrases_.as_value(side);
      if (may_be_empty) side = phrases_.as_never_empty(side);
    }
    if (symbol == "==" || symbol == "!=") return test(symbol == "==" ? "{0} = {1}" : "{0} <> {1}", sides);
    return test("{0} " + symbol + " {1}", {phrases_.as_ordered(sides[0]), sides[1]});
  }

  Sql checked_call(const std::string& name, const std::vector<Sql>& arguments, const Type& type) const {
    if (name == "ISNULL") return is_null(arguments[0]);
    if (name == "REPLACENULL") {
      const std::vector<Sql> parts{phrases_.widen(arguments[0], type), phrases_.widen(arguments[1], type),
                                   not_null(arguments[0])};
      return fill(arguments[0].presence.empty() ? "COALESCE({0}, {1})" : "CASE WHEN {2} THEN {0} ELSE {1} END", parts);
    }
    check_arguments(name, arguments, phrases_);
    Sql result = call(name, arguments, type);
    result.type = type;
    check_result(name, arguments, result, phrases_);
    return result;
  }

  Sql call(const std::string& name, std::vector<Sql> arguments, const Type& type) const {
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
    if (name == "ROUND") return phrases_.round(arguments[0], arguments[1]);
    if (name == "LEN") return phrases_.length(arguments[0]);
    if (name.starts_with("TOKEN")) return token(arguments);
    return name == "FINDSTRING" ? find(arguments) : phrases_.say(name, arguments);
  }

  Sql find(const std::vector<Sql>& arguments) const {
    Sql found = phrases_.say(arguments[2].text == "1" ? "first FINDSTRING" : "FINDSTRING", arguments);
    if (phrases_.dialect.empty_text_is_null)
      return fill("CASE WHEN {0} THEN COALESCE({1}, 0) END", {all_not_null(arguments), found});
    const Sql& part = arguments[1];
    if (part.constant && !part.constant->text.empty()) return found;
    // SQL finds the empty text everywhere, and SSIS nowhere.
    return fill("{0} * {1}", {found, phrases_.say("SIGN", {phrases_.length(part)})});
  }

  Sql token(const std::vector<Sql>& arguments) const {
    const Sql tokens = phrases_.say("tokens", arguments);
    if (arguments.size() == 2)
      return fill("CASE WHEN {0} IS NULL THEN 0 ELSE {1} END", {arguments[0], phrases_.say("token count", {tokens})});
    return fill("CASE WHEN {0} THEN COALESCE({1}, '') END",
                {all_not_null(arguments), phrases_.say("token", {tokens, arguments[2]})});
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
