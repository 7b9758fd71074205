#include "pipelines/sql/checks.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "pipelines/sql/layout.hpp"

namespace rowturn::sql {
namespace {

Sql first_not_null(const std::vector<std::string>& values) {
  return {values.size() == 1 ? values[0] : fmt::format("COALESCE({})", fmt::join(values, ", "))};
}

}  // namespace

Sql failure_message(std::string_view node, std::string_view reason, const Phrases& phrases) {
  return phrases.literal(fmt::format("node {}: {}", quote(node), reason), {Kind::string});
}

void Checks::add(Sql condition, std::string message, Effect effect) {
  // One flat CASE, since SQL Server nests only ten.
  std::string elsewhere;
  for (const Sql& branch : branches_) elsewhere += fmt::format(" WHEN {} THEN 0", none_of({branch}).text);
  if (!elsewhere.empty()) condition.text = fmt::format("CASE{} WHEN {} THEN 1 END = 1", elsewhere, condition.text);
  Check check{std::move(condition.text), std::move(message), effect};
  if (!std::ranges::contains(open_, check)) open_.push_back(std::move(check));
}

void Checks::add(Code code, const Sql& condition, std::string_view reason) {
  const Effect ignored = code == Code::truncation ? Effect::goes_on : Effect::gives_null;
  add(condition, fmt::format("{}: {}", name_of(all_as_.value_or(code)), reason),
      ignores(code) ? ignored : Effect::fails);
}

void Checks::add_limit(const Sql& condition, std::string_view reason) {
  add(condition, std::string(reason), Effect::fails);
}

void Checks::add_for_row(Code code, const Sql& condition, std::string_view reason) {
  add(code, condition, reason);
  close();
}

void Checks::close() {
  if (!open_.empty() && !std::ranges::contains(closed_, open_)) closed_.push_back(open_);
  open_.clear();
}

Sql Checks::settle(const Sql& value, const Phrases& phrases) {
  std::string cases;
  for (const Check& check : open_) {
    if (check.effect == Effect::gives_null) cases += fmt::format(" WHEN {} THEN NULL", check.condition);
  }
  close();
  if (cases.empty()) return value;
  return fill("CASE{0} ELSE {1} END", {Sql{cases}, phrases.as_value(value)}, value.type);
}

std::optional<Sql> Checks::first_failure(std::string_view node, const Phrases& phrases) const {
  std::vector<std::string> messages;
  for (const Sequence& sequence : closed_) {
    if (!std::ranges::contains(sequence, Effect::fails, &Check::effect)) continue;
    std::vector<std::string> cases;
    for (const Check& check : sequence) {
      if (check.effect == Effect::goes_on) continue;
      const Sql message = check.effect == Effect::fails ? failure_message(node, check.message, phrases) : Sql{"NULL"};
      cases.push_back(fmt::format("WHEN {} THEN {}", check.condition, message.text));
    }
    messages.push_back(cases_in_order(cases));
  }
  if (messages.empty()) return std::nullopt;
  return fill("MIN({0})", {first_not_null(messages)});
}

std::optional<Sql> Checks::too_many_ignored(std::string_view node, const Phrases& phrases) const {
  std::vector<std::string> cases;
  for (const Check& check : closed_ | std::views::join) {
    if (check.effect != Effect::fails) cases.push_back(fmt::format("WHEN {} THEN 1", check.condition));
  }
  if (cases.empty() || !(policy_.max_rows || policy_.max_percent)) return std::nullopt;
  const std::string most = policy_.max_rows ? std::to_string(*policy_.max_rows)
                                            : fmt::format("COUNT(*) * {:.9f} / 100", *policy_.max_percent);
  return fill("CASE WHEN COUNT({0}) > {1} THEN {2} END",
              {{cases_in_order(cases)},
               {most},
               failure_message(node, "more rows have faults than max_errors allows", phrases)});
}

std::vector<Sql> Checks::verdicts(std::string_view node, const Phrases& phrases) const {
  std::vector<Sql> all;
  for (const std::optional<Sql>& verdict : {first_failure(node, phrases), too_many_ignored(node, phrases)}) {
    if (verdict) all.push_back(*verdict);
  }
  return all;
}

}  // namespace rowturn::sql
