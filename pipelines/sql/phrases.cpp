#include "pipelines/sql/phrases.hpp"

#include <re2/re2.h>

#include "core/text/format.hpp"
#include "core/text/unicode.hpp"

namespace rowturn::sql {
namespace {

/// Some words repeat a part, so that nesting them doubles the text each time.
constexpr size_t kLongestExpression = size_t{1} << 20U;

bool is_one_term(std::string_view pattern) {
  if (pattern.starts_with("CASE ") && pattern.ends_with(" END")) return true;
  int depth = 0;
  return !pattern.starts_with('-') && std::ranges::none_of(pattern, [&](char letter) {
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    return letter == ' ' && depth == 0;
  });
}

/// Whether commas, brackets or keywords mark off both ends of a part.
bool stands_apart(std::string_view before, std::string_view after) {
  static const RE2 kOpens(R"((^|[(\[]|, |(WHEN|THEN|ELSE|FROM|FOR|DISTINCT) )$)");
  static const RE2 kCloses(R"(^($|[),\]]| (AS|WHEN|THEN|ELSE|END|FROM|FOR|ORDER)\b))");
  return RE2::PartialMatch(before, kOpens) && RE2::PartialMatch(after, kCloses);
}

}  // namespace

Sql fill(std::string_view pattern, const std::vector<Sql>& parts, Type type) {
  Sql sql{{}, std::move(type), pattern == "{0}" ? parts[0].is_atom : is_one_term(pattern)};
  size_t done = 0;
  for (size_t at = 0; (at = pattern.find('{', done)) != std::string_view::npos; done = at + 3) {
    const Sql& part = parts.at(pattern[at + 1] - '0');
    const bool bare = part.is_atom || stands_apart(pattern.substr(0, at), pattern.substr(at + 3));
    sql.text += pattern.substr(done, at - done);
    sql.text += bare ? part.text : "(" + part.text + ")";
  }
  sql.text += pattern.substr(done);
  if (sql.text.size() > kLongestExpression) refuse("an expression is too long as SQL; spread it over several nodes");
  return sql;
}

Sql test(std::string_view pattern, const std::vector<Sql>& parts) {
  Sql sql = fill(pattern, parts, {Kind::boolean});
  sql.is_condition = true;
  return sql;
}

Sql integer(int64_t value) { return {std::to_string(value), {Kind::int64}, value >= 0}; }

Sql Phrases::literal(const std::string& text, const Type& type) const {
  return literal(Constant::of(text).as({type}), type);
}

Sql Phrases::literal(const Column& value, const Type& type) const {
  const std::optional<std::string> text = text_at(value, type, 0);
  const Type ours = type.native();
  Sql sql{text.value_or("NULL"), ours, !text || !text->starts_with('-')};
  const auto quoted = [&](std::string_view word) {
    if (dialect.escapes_backslashes) RE2::GlobalReplace(&sql.text, R"(\\)", R"(\\\\)");
    Sql said = say(word, {{enclose(sql.text, '\'', '\'')}}, ours);
    said.is_atom = true;
    return said;
  };
  if (!text) {
    // Left to itself, a database takes a null for text.
    if (!ours.is_text() && ours.kind != Kind::other) sql = cast(sql, ours);
  } else if (ours.kind == Kind::boolean) {
    sql.text = dialect.has_booleans ? (*text == "true" ? "TRUE" : "FALSE") : (*text == "true" ? "1" : "0");
  } else if (ours.kind == Kind::float64) {
    sql = is_digit(text->back()) ? cast(sql, ours) : quoted("NaN or infinity");
  } else if (!ours.is_number()) {
    sql = quoted(ours.is_moment() ? ours.name() : "text");
  }
  sql.constant = {value, type, text.value_or("null")};
  return sql;
}

Sql Phrases::say(std::string_view word, std::vector<Sql> parts, Type type) const {
  for (Sql& part : parts) part = as_value(std::move(part));
  return fill(dialect.word(word), parts, std::move(type));
}

Sql Phrases::as_value(Sql sql) const {
  if (!sql.is_condition || dialect.has_booleans) return sql;
  return fill("CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END", {sql}, sql.type);
}

Sql Phrases::as_condition(const Sql& sql) const {
  return sql.is_condition || dialect.has_booleans ? sql : test("{0} = 1", {sql});
}

Sql Phrases::as_ordered(const Sql& sql) const {
  if (!sql.type.is_text()) return as_value(sql);
  Sql ordered = say("by code point", {sql}, sql.type);
  ordered.is_atom = ordered.is_atom || ordered.text != sql.text;  // COLLATE binds tightly
  return ordered;
}

Sql Phrases::as_text(const Sql& sql) const {
  const Type text{Kind::string};
  switch (sql.type.kind) {
    case Kind::string: return sql;
    case Kind::undeclared: return has_bare_numbers && !sql.constant ? say("to text", {sql}, text) : sql;
    case Kind::boolean:
      return fill("CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END", {as_condition(sql)}, text);
    case Kind::decimal: return say("decimal to text", {sql, integer(sql.type.scale)}, text);
    case Kind::date: return say("date to text", {sql}, text);
    case Kind::timestamp: return say("timestamp to text", {sql}, text);
    default: return say("to text", {sql}, text);
  }
}

Sql Phrases::cast(const Sql& sql, const Type& type) const {
  return fill("CAST({0} AS {1})", {as_value(sql), {dialect.types.name(type)}}, type);
}

Sql Phrases::convert(const Sql& sql, const TypeSpec& to) const {
  if (to.infer) refuse(R"("infer" needs the data; give the column a type)");
  const Type& from = sql.type;
  const Type type = to.type.native();
  if (Column value; sql.constant && Problems().attempt({}, [&] { value = sql.constant->as(to); }))
    return literal(value, to.type);
  if (!to.format.empty() && from != type) refuse(R"(SQL has no counterpart to the "format" {})", quote(to.format));
  Sql made = as_value(sql);
  for (const std::string& null : from.is_text() ? std::vector<std::string>() : to.nulls) {
    Problems().attempt({}, [&] { made = fill("NULLIF({0}, {1})", {made, literal(null, from)}, from); });
  }
  if (from.is_text()) {
    made = parse(made, to.reading(from));
  } else if (from == type) {
    return made;
  } else if (type.is_text()) {
    made = as_text(to.nulls.empty() ? sql : made);
    if (to.marks.decimal == ',' && from.is_number()) made = fill("REPLACE({0}, '.', ',')", {made});
  } else if (from.kind == Kind::boolean) {
    made =
        cast(fill("CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END", {as_condition(to.nulls.empty() ? sql : made)}), type);
  } else if (type.kind == Kind::boolean) {
    made = as_value(test("{0} <> 0", {made}));
  } else if (from.is_moment() && type.is_moment()) {
    made = say(from.name() + " to " + type.name(), {made});
  } else {
    made = cast(made, type);
  }
  // A cast to a sized text would cut it without a word.
  if (type.kind == Kind::string && type.size > 0 && cuts_text) made = say("LEFT", {made, integer(type.size)});
  return {made.text, type, made.is_atom};
}

Sql Phrases::parse(Sql text, const TypeSpec& to) const {
  const Type string{Kind::string};
  const bool is_plain = to.nulls.empty() && to.marks.thousands.empty() && to.marks.decimal != ',';
  if (!is_plain || to.type.kind == Kind::string || to.type.kind == Kind::boolean) text = as_text(text);
  for (const std::string& null : to.nulls) text = fill("NULLIF({0}, {1})", {text, literal(null, string)});
  if (to.type.is_text()) return text;
  if (to.type.is_moment()) return say("text to " + to.type.name(), {text});
  if (to.type.kind == Kind::boolean) return as_value(test("LOWER(TRIM({0})) IN ('true', 'yes', '1')", {text}));
  if (!to.marks.thousands.empty()) text = fill("REPLACE({0}, {1}, '')", {text, literal(to.marks.thousands, string)});
  if (to.marks.point() == ',') text = fill("REPLACE({0}, ',', '.')", {text});
  return cast(text, to.type);
}

Sql Phrases::widen(const Sql& sql, const Type& to) const {
  const auto is_exact = [](const Type& type) { return type.is_integer() || type.kind == Kind::decimal; };
  const bool implied = (is_exact(sql.type) && is_exact(to)) || sql.type.kind == to.kind;
  if (!implied) return sql.type.is_text() && to.is_text() ? as_text(sql) : convert(sql, {to});
  Sql same = as_value(sql);
  same.type = to.native();
  return same;
}

}  // namespace rowturn::sql
