#include "pipelines/sql/phrases.hpp"

#include <re2/re2.h>

#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"
#include "pipelines/sql/layout.hpp"

namespace rowturn::sql {
namespace {

/// Some words repeat a part, so that nesting them doubles the text each time.
constexpr size_t kLongestExpression = size_t{1} << 20U;

Sql first_true(const std::vector<Sql>& conditions) {
  if (conditions.size() == 1) return fill("CASE WHEN {0} THEN 1 ELSE 0 END", conditions);
  std::vector<std::string> cases;
  for (const Sql& condition : conditions) cases.push_back("WHEN " + condition.text + " THEN 1");
  cases.emplace_back("ELSE 0");
  return {cases_in_order(cases)};
}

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

Sql all_of(const std::vector<Sql>& conditions) {
  std::string all;
  for (const Sql& condition : conditions) all += (all.empty() ? "" : " AND ") + condition.text;
  return {all.empty() ? "1 = 1" : all, {Kind::boolean}, false, true};
}

Sql any_of(const std::vector<Sql>& conditions) {
  if (conditions.empty()) return test("1 = 0", {});
  return conditions.size() == 1 ? conditions[0] : test("{0} = 1", {first_true(conditions)});
}

Sql none_of(const std::vector<Sql>& conditions) {
  return conditions.empty() ? test("1 = 1", {}) : test("{0} = 0", {first_true(conditions)});
}

std::optional<Sql> none_null(std::span<const Sql> values) {
  std::vector<Sql> conditions;
  for (const Sql& value : values) {
    if (value.constant && !has_nulls(value.constant->column)) continue;
    conditions.push_back(value.presence.empty() ? test("{0} IS NOT NULL", {value}) : Sql{value.presence});
  }
  if (conditions.empty()) return std::nullopt;
  return all_of(conditions);
}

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
    if (dialect.empty_text_is_null && text->empty()) sql.presence = "1 = 1";
  } else if (ours.is_integer() && std::abs(std::stod(*text)) > INT32_MAX) {
    sql = say("long integer", {sql}, ours);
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
  Sql ordered = say("by code point", {sql.type.kind == Kind::string ? as_text(sql) : sql}, sql.type);
  ordered.is_atom = ordered.is_atom || ordered.text != sql.text;  // COLLATE binds tightly
  return ordered;
}

Sql Phrases::as_text(const Sql& sql) const {
  const Type text{Kind::string};
  switch (sql.type.kind) {
    case Kind::string:
      return has_seeming_texts && sql.is_column && sql.type.size == 0 ? say("to text", {sql}, text) : sql;
    case Kind::undeclared:
      return has_bare_numbers && !sql.constant && sql.presence.empty() ? say("to text", {sql}, text) : sql;
    case Kind::boolean:
      return fill("CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END", {as_condition(sql)}, text);
    case Kind::decimal: return say("decimal to text", {sql, integer(sql.type.scale)}, text);
    case Kind::float64: return say("float to text", {say("to text", {sql}), sql}, text);
    case Kind::date: return say("date to text", {sql}, text);
    case Kind::timestamp: return say("timestamp to text", {sql}, text);
    default: return say("to text", {sql}, text);
  }
}

Sql Phrases::as_exact(const Sql& sql) const {
  if (!dialect.collates_loosely || !sql.type.is_text()) return sql;
  Sql exact = say("by code point", {cast(sql, {Kind::string, sql.type.size})}, sql.type);
  exact.is_atom = true;
  return exact;
}

Sql Phrases::as_never_empty(const Sql& text) const {
  const std::optional<Sql> known = none_null({&text, 1});
  return known ? fill("CASE WHEN {0} THEN '.' || {1} END", {*known, text}, text.type)
               : fill("'.' || {0}", {text}, text.type);
}

Sql Phrases::length(const Sql& text) const {
  return text.presence.empty() ? say("LEN", {text}) : fill("{0} - 1", {say("LEN", {as_never_empty(text)})});
}

Sql Phrases::round(const Sql& number, const Sql& places) const {
  return say(number.type.kind == Kind::float64 ? "float ROUND" : "ROUND", {number, places}, number.type);
}

Sql Phrases::cast(const Sql& sql, const Type& type) const {
  return fill("CAST({0} AS {1})", {as_value(sql), {dialect.types.name(type)}}, type);
}

}  // namespace rowturn::sql
