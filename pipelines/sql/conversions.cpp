// Conversions, with the checks by which the engine refuses to change a value.

#include <cmath>

#include "pipelines/sql/checks.hpp"

namespace rowturn::sql {
namespace {

const Type kText{Kind::string};
constexpr std::string_view kOutOfRange = "a value is out of range";

int whole_digits(const Type& number) { return number.as_decimal().size - number.scale; }

class Conversion {
 public:
  Conversion(const Phrases& phrases, const TypeSpec& to)
      : phrases_(phrases), checks_(*phrases.checks), to_(to), type_(to.type.native()) {}

  Sql of(Sql value) const {
    const Type from = value.type;
    if (from.is_text() && (from.kind != type_.kind || !to_.nulls.empty())) value = phrases_.as_text(value);
    for (const std::string& null : to_.nulls) {
      Problems().attempt({}, [&] {
        value = fill("NULLIF({0}, {1})", {phrases_.as_value(value), phrases_.literal(null, from)}, from);
      });
    }
    if (from == type_) return value;
    if (type_.is_text()) return to_text(value);
    if (from.is_text()) return parse(fill("TRIM({0})", {value}, kText), to_.reading(from).marks);
    if (from.kind == Kind::boolean)
      return phrases_.cast(fill("CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END", {phrases_.as_condition(value)}), type_);
    if (from.is_moment() && type_.is_moment()) return between_moments(value);
    if (!from.is_number()) return phrases_.cast(value, type_);
    if (type_.kind != Kind::boolean) return between_numbers(value);
    checks_.add(Code::conversion, test("{0} NOT IN (0, 1)", {value}), "a number is neither 0 nor 1");
    return test("{0} <> 0", {value});
  }

 private:
  Sql to_text(const Sql& value) const {
    Sql text = value.type.is_text() ? value : phrases_.as_text(value);
    if (to_.marks.decimal == ',' && value.type.is_number()) text = fill("REPLACE({0}, '.', ',')", {text});
    const bool fits = value.type.kind == Kind::string && value.type.size > 0 && value.type.size <= type_.size;
    if (type_.size == 0 || fits) return text;
    const Sql size = integer(type_.size);
    text = value.type.is_text() ? phrases_.as_text(text) : text;
    checks_.add(Code::truncation, test("{0} > {1}", {phrases_.say("LEN", {text}), size}),
                fmt::format("a text is too long for {}", type_.name()));
    // A cast to a sized text would cut it without a word.
    return checks_.ignores(Code::truncation) ? phrases_.say("LEFT", {text, size}) : text;
  }

  Sql between_moments(const Sql& moment) const {
    if (type_.kind == Kind::timestamp) return phrases_.say("date to timestamp", {moment});
    Sql day = phrases_.say("timestamp to date", {moment});
    checks_.add(Code::truncation, test("{0} <> {1}", {moment, phrases_.say("date to timestamp", {day})}),
                "a date cannot hold a time of day");
    return day;
  }

  Sql between_numbers(Sql number) const {
    if (!type_.is_number() || type_.kind == Kind::float64) return phrases_.cast(number, type_);
    const bool may_lose_decimals = number.type.kind == Kind::float64 || number.type.scale > type_.scale;
    if (may_lose_decimals && type_.is_integer()) {
      // SQLite's ROUND would make a float of a long integer.
      checks_.add(Code::conversion, test("{0} <> FLOOR({0})", {number}), "a number is not whole");
    } else if (may_lose_decimals) {
      const Sql rounded = phrases_.round(number, integer(type_.scale));
      checks_.add(Code::truncation, test("{0} <> {1}", {number, rounded}),
                  fmt::format("a number has too many decimals for {}", type_.name()));
      if (checks_.ignores(Code::truncation)) number = toward_zero(number, rounded);
    }
    phrases_.check_fit(number, type_);
    return phrases_.cast(number, type_);
  }

  Sql toward_zero(const Sql& number, const Sql& rounded) const {
    const Sql unit{fmt::format("{:.{}f}", std::pow(10.0, -type_.scale), type_.scale)};
    return fill("CASE WHEN ABS({1}) > ABS({0}) THEN {1} - SIGN({0}) * {2} ELSE {1} END", {number, rounded, unit},
                number.type);
  }

  Sql parse(const Sql& text, const NumberFormat& marks) const {
    if (type_.is_number()) return parse_number(text, marks);
    if (type_.is_moment()) return parse_moment(text);
    if (type_.kind != Kind::boolean) return phrases_.cast(text, type_);
    checks_.add(Code::conversion, test("LOWER({0}) NOT IN ('true', 'yes', '1', 'false', 'no', '0')", {text}),
                "a text is not a bool");
    return test("LOWER({0}) IN ('true', 'yes', '1')", {text});
  }

  /// Only the plain spelling is read, since each database takes others in its own way.
  Sql parse_number(const Sql& given, const NumberFormat& marks) const {
    constexpr std::string_view kNoNumber = "a text is not a number";
    constexpr std::string_view kNotPlain = "a text is not a plain number, which is all that the SQL reads";
    const bool is_float = type_.kind == Kind::float64;
    if (is_float) {
      checks_.add_limit(
          test("LOWER({0}) IN ('nan', 'inf', '-inf', '+inf', 'infinity', '-infinity', '+infinity')", {given}),
          kNotPlain);
    }
    checks_.add(Code::conversion, test("NOT {0} OR {1}", {has(given, "0-9"), has(given, "A-DF-Za-df-z")}), kNoNumber);
    Sql text = given;
    if (!marks.thousands.empty()) {
      const auto pattern = [&](std::string_view rest) { return literal("%" + marks.thousands + std::string(rest)); };
      checks_.add_limit(test("{0} LIKE {1} AND {0} NOT LIKE {2} AND {0} NOT LIKE {3}",
                             {text, pattern("%"), pattern("___"), pattern(fmt::format("___{}%", marks.point()))}),
                        kNotPlain);
      text = fill("REPLACE({0}, {1}, '')", {text, literal(marks.thousands)});
    }
    if (marks.point() == ',' || (marks.point_may_group && !marks.settled()))
      checks_.add_limit(test("{0} LIKE '%.%'", {text}), kNotPlain);
    if (marks.point() == ',') text = fill("REPLACE({0}, ',', '.')", {text});
    // It has room for the digits that must be refused, at both ends.
    const int scale = std::max(type_.scale, std::min(kMaxPrecision - 1 - whole_digits(type_), kInt64Digits));
    const Type wide = is_float ? type_ : Type::decimal(kMaxPrecision, scale);
    const Sql unread = phrases_.say("not a number", {text, {phrases_.dialect.types.name(wide)}});
    checks_.add_limit(test("{0} OR {1}", {has(text, "^0-9eE.+-"), unread}), kNotPlain);
    const Sql number = phrases_.cast(text, wide);
    return wide == type_ ? number : between_numbers(number);
  }

  /// Likewise: a database would read 04/03/2024 as its settings say, and drop a zone.
  Sql parse_moment(const Sql& text) const {
    constexpr std::string_view kNoDate = "a text is not a date";
    checks_.add(Code::conversion, test("NOT {0}", {has(text, "0-9")}), kNoDate);
    const Sql time = phrases_.say("SUBSTRING", {text, integer(11), integer(99)});
    checks_.add_limit(test("{0} NOT LIKE '____-__-__%' OR {1}", {text, has(time, "^0-9:. T")}),
                      "a text is not an ISO date without a zone, which is all that the SQL reads");
    checks_.add(Code::conversion, phrases_.say("not a timestamp", {text}), kNoDate);
    const Sql moment = phrases_.say("text to timestamp", {text}, {Kind::timestamp});
    return type_.kind == Kind::date ? between_moments(moment) : moment;
  }

  Sql has(const Sql& text, std::string characters) const {
    return phrases_.say("has one of", {text, {std::move(characters)}});
  }
  Sql literal(const std::string& text) const { return phrases_.literal(text, kText); }

  const Phrases& phrases_;
  Checks& checks_;
  const TypeSpec& to_;
  Type type_;
};

}  // namespace

void Phrases::check_range(const Sql& number, int64_t least, int64_t most) const {
  checks->add(Code::overflow, test("{0} NOT BETWEEN {1} AND {2}", {number, integer(least), integer(most)}),
              kOutOfRange);
}

void Phrases::check_digits(const Sql& number, int digits) const {
  const bool is_short = digits <= kInt64Digits && number.type.scale <= kInt64Digits;
  const Sql limit{is_short ? "1" + std::string(digits, '0') : fmt::format("1e{}", digits)};
  checks->add(Code::overflow, test("ABS({0}) >= {1}", {number, limit}), kOutOfRange);
}

void Phrases::check_fit(const Sql& number, const Type& type) const {
  if (common_type(number.type, type) == type) return;
  if (type.kind == Kind::int32) check_range(number, INT32_MIN, INT32_MAX);
  if (type.kind == Kind::int64) check_range(number, INT64_MIN, INT64_MAX);
  if (type.kind == Kind::decimal) check_digits(number, whole_digits(type));
}

Sql Phrases::convert(const Sql& sql, const TypeSpec& to) const {
  if (to.infer) refuse(R"("infer" needs the data; give the column a type)");
  const Type type = to.type.native();
  if (Column value; sql.constant && Problems().attempt({}, [&] { value = sql.constant->as(to); }))
    return literal(value, to.type);
  if (!to.format.empty() && sql.type != type) refuse(R"(SQL has no counterpart to the "format" {})", quote(to.format));
  Sql made = Conversion(*this, to).of(sql);
  made.type = type;
  made.constant.reset();
  return made;
}

Sql Phrases::widen(const Sql& sql, const Type& to) const {
  const auto is_exact = [](const Type& type) { return type.is_integer() || type.kind == Kind::decimal; };
  const bool implied = (is_exact(sql.type) && is_exact(to)) || sql.type.kind == to.kind;
  if (!implied) return sql.type.is_text() && to.is_text() ? as_text(sql) : as_value(convert(sql, {to}));
  Sql same = as_value(sql);
  same.type = to.native();
  return same;
}

}  // namespace rowturn::sql
