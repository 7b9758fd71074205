// Databases disagree on weeks and on what lies between two moments, so SSIS's rules are spelt out from a few words.

#include "components/shared/expression/expression.hpp"
#include "core/base/unicode.hpp"
#include "pipelines/sql/expressions.hpp"

namespace rowturn::sql {
namespace {

class Calendar {
 public:
  explicit Calendar(const Phrases& phrases) : phrases_(phrases) {}

  Sql part(std::string_view name, const Sql& moment) const {
    static const Words kCodes{
        {"year", "'%Y'"}, {"month", "'%m'"}, {"day", "'%d'"}, {"hour", "'%H'"}, {"minute", "'%M'"}};
    if (name == "quarter") return divide(fill("{0} + 2", {part("month", moment)}), 3);
    if (name == "dayofyear")
      return fill("{0} + 1", {days(phrases_.say("new year", {date(moment)}, {Kind::date}), moment)});
    if (name == "week") return divide(fill("{0} - {1} + 13", {part("dayofyear", moment), part("weekday", moment)}), 7);
    if (name == "weekday") {
      const Sql since_sunday = days(phrases_.literal("1899-12-31", {Kind::date}), moment);
      return fill("{0} + 1", {in_week(fill("{0} + 7", {in_week(since_sunday)}))});
    }
    if (!kCodes.contains(name)) return phrases_.say(name, {timestamp(moment)});
    const bool of_day = name == "hour" || name == "minute" || !moment.type.is_moment();
    return phrases_.say("part", {of_day ? timestamp(moment) : moment, keyword(name), {std::string(kCodes.at(name))}});
  }

  Sql add(std::string_view name, const Sql& count, const Sql& moment) const {
    if (name == "millisecond") return phrases_.say("add milliseconds", {timestamp(moment), count});
    if (name == "quarter") return add("month", fill("{0} * 3", {count}), moment);
    if (name == "week") return add("day", fill("{0} * 7", {count}), moment);
    return phrases_.say("add", {timestamp(moment), count, keyword(counts_days(name) ? "day" : name)});
  }

  /// The boundaries crossed: those of the next larger unit, times the size of that, plus the change within it.
  Sql between(std::string_view name, const Sql& from, const Sql& to) const {
    static const std::map<std::string_view, std::pair<std::string_view, int>> kLarger{
        {"quarter", {"year", 4}}, {"month", {"year", 12}},    {"hour", {"day", 24}},
        {"minute", {"hour", 60}}, {"second", {"minute", 60}}, {"millisecond", {"second", 1000}}};
    if (counts_days(name)) return days(from, to);
    if (name == "year") return fill("{0} - {1}", {part(name, to), part(name, from)});
    if (name == "week")
      return divide(fill("{0} - {1} + {2}", {days(from, to), part("weekday", to), part("weekday", from)}), 7);
    const auto [larger, size] = kLarger.at(name);
    const Sql whole = between(larger, from, to);
    return fill("{0} * {1} + {2} - {3}", {name == "hour" ? phrases_.say("operand", {whole}) : whole, integer(size),
                                          part(name, to), part(name, from)});
  }

 private:
  static bool counts_days(std::string_view name) { return name.find("day") != std::string_view::npos; }
  static Sql keyword(std::string_view name) {
    Sql upper;
    append_in_case(name, true, upper.text);
    return upper;
  }
  Sql timestamp(const Sql& moment) const { return phrases_.convert(moment, {{Kind::timestamp}}); }
  Sql date(const Sql& moment) const {
    return moment.type.kind == Kind::date ? moment
                                          : phrases_.say("timestamp to date", {timestamp(moment)}, {Kind::date});
  }
  Sql days(const Sql& from, const Sql& to) const { return phrases_.say("days between", {date(from), date(to)}); }
  Sql divide(const Sql& number, int by) const { return phrases_.say("integer /", {number, integer(by)}); }
  Sql in_week(const Sql& number) const { return phrases_.say("integer %", {number, integer(7)}); }

  const Phrases& phrases_;
};

}  // namespace

Sql date_function(const std::string& name, const std::vector<Sql>& arguments, const Phrases& phrases) {
  const Calendar calendar(phrases);
  if (arguments.size() == 1) return calendar.part(fold_case(name), arguments[0]);
  if (!arguments[0].constant) refuse("the date part of {} must be a plain text", name);
  const std::string_view part = date_part_name(arguments[0].constant->text);
  if (name == "DATEPART") return calendar.part(part, arguments[1]);
  return name == "DATEADD" ? calendar.add(part, arguments[1], arguments[2])
                           : calendar.between(part, arguments[1], arguments[2]);
}

}  // namespace rowturn::sql
