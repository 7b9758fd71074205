#include <ctime>

#include "components/shared/expression/expression.hpp"
#include "components/shared/expression/functions.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/timeline.hpp"

namespace rowturn {
namespace {

enum class Part : uint8_t { year, quarter, month, dayofyear, day, week, weekday, hour, minute, second, millisecond };

/// A part is a number of months or of microseconds.
struct PartInfo {
  std::array<std::string_view, 3> names;
  int months;
  int64_t micros;
};

constexpr auto kParts = std::to_array<PartInfo>({
    {{"year", "yy", "yyyy"}, 12, 0},
    {{"quarter", "qq", "q"}, 3, 0},
    {{"month", "mm", "m"}, 1, 0},
    {{"dayofyear", "dy", "y"}, 0, kMicrosPerDay},
    {{"day", "dd", "d"}, 0, kMicrosPerDay},
    {{"week", "wk", "ww"}, 0, 7 * kMicrosPerDay},
    {{"weekday", "dw", "dw"}, 0, kMicrosPerDay},
    {{"hour", "hh", "hh"}, 0, 3600 * kMicrosPerSecond},
    {{"minute", "mi", "n"}, 0, 60 * kMicrosPerSecond},
    {{"second", "ss", "s"}, 0, kMicrosPerSecond},
    {{"millisecond", "ms", "ms"}, 0, 1000},
});
constexpr int64_t kDaysSinceSunday = 4;  // on 1 January 1970
constexpr int kLastYear = 9999;

const PartInfo& info(Part part) { return kParts[static_cast<size_t>(part)]; }
int64_t micros_of(Moment moment) { return static_cast<int64_t>(moment); }
int64_t day_of(Moment moment) { return floor_divide(micros_of(moment), kMicrosPerDay); }

/// Takes the date part, which must be a constant, off the front of the arguments.
Part take_part(Terms& arguments, size_t count) {
  require_arguments(arguments, count);
  const std::optional<std::string> name = arguments[0].literal;
  if (!name) refuse(R"(expected a date part in quotes, such as "month")");
  arguments.erase(arguments.begin());
  std::vector<std::string_view> names;
  for (const PartInfo& part : kParts) {
    if (std::ranges::count(part.names, fold_case(*name)) > 0) return static_cast<Part>(names.size());
    names.push_back(part.names[0]);
  }
  refuse("there is no date part {}{}", quote(*name), suggest(*name, names));
}

/// How many of the part's boundaries lie between some fixed moment and this one. Weeks start on Sunday.
int64_t boundaries(Part part, Moment moment) {
  if (part == Part::week) return floor_divide(day_of(moment) + kDaysSinceSunday, 7);
  if (info(part).months == 0) return floor_divide(micros_of(moment), info(part).micros);
  const CivilDate date = civil_date(day_of(moment));
  return floor_divide(int64_t{date.year} * 12 + date.month - 1, info(part).months);
}

int64_t part_of(Part part, Moment moment) {
  const int64_t day = day_of(moment);
  const int64_t within = micros_of(moment) - day * kMicrosPerDay;
  const auto new_year = [&] { return days_of({civil_date(day).year, 1, 1}); };
  switch (part) {
    case Part::year: return civil_date(day).year;
    case Part::quarter: return (civil_date(day).month + 2) / 3;
    case Part::month: return civil_date(day).month;
    case Part::dayofyear: return day - new_year() + 1;
    case Part::day: return civil_date(day).day;
    case Part::week: return boundaries(part, moment) - boundaries(part, Moment{new_year() * kMicrosPerDay}) + 1;
    case Part::weekday: return ((day + kDaysSinceSunday) % 7 + 7) % 7 + 1;
    case Part::hour: return within / info(part).micros;
    case Part::millisecond: return within / info(part).micros % 1000;
    default: return within / info(part).micros % 60;
  }
}

Moment add(Call& call, Part part, int64_t count, Moment moment) {
  Int128 result = micros_of(moment) + Int128{count} * info(part).micros;
  if (info(part).months > 0) {
    const Int128 months = boundaries(Part::month, moment) + Int128{count} * info(part).months;
    if (months < 0 || months / 12 > kLastYear) return call.overflow();
    CivilDate date{static_cast<int>(months / 12), static_cast<int>(months % 12) + 1};
    date.day = std::min(civil_date(day_of(moment)).day, days_in_month(date.year, date.month));
    result += Int128{days_of(date) - day_of(moment)} * kMicrosPerDay;
  }
  const bool in_range = result >= days_of({1, 1, 1}) * Int128{kMicrosPerDay} &&
                        result < days_of({kLastYear + 1, 1, 1}) * Int128{kMicrosPerDay};
  return in_range ? Moment{static_cast<int64_t>(result)} : call.overflow();
}

bool is_within_day(Part part) { return part >= Part::hour; }

/// Hours and less are time that passes. Days and more keep the time of day, whatever the zone's clocks do meanwhile.
Term add_to_clocked(Part part, const Term& counts, const Term& moments) {
  ClockKind clock = clock_of(moments);
  clock.decimals = std::max(clock.decimals, kMicroDecimals);
  const Type type = moments.type.with_clock(clock);
  return lift(type, {counts, moments.as(type)},
              [part, timeline = Timeline(clock)](Call& call, int64_t count, Ticks ticks) -> int64_t {
                std::optional<WallTime> time = timeline.shown(static_cast<int64_t>(ticks));
                if (!time) return call.overflow();
                time->micros = micros_of(add(call, part, count, Moment{time->micros}));
                if (!is_within_day(part) && !timeline.has(*time)) time->offset.reset();
                int64_t sum = 0;
                return timeline.ticks_of(*time, sum) == nullptr ? sum : call.overflow();
              });
}

/// The boundaries are those of the first time's zone. An hour that its clocks skip or repeat counts as it passed.
Term difference_of_clocked(Part part, const Terms& given) {
  const Terms both = on_one_timeline(given[0], given[1]);
  const ClockKind first = clock_of(both[0]);
  const Timeline starts(first);
  const Timeline ends({clock_of(both[1]).decimals, first.zone});
  return lift(both, [=](Call& call, Ticks start, Ticks end) -> int64_t {
    const std::optional<WallTime> from = starts.shown(static_cast<int64_t>(start));
    const std::optional<WallTime> to = ends.shown(static_cast<int64_t>(end));
    if (!from || !to) return call.overflow();
    const int jump = is_within_day(part) ? to->offset.value_or(0) - from->offset.value_or(0) : 0;
    return boundaries(part, Moment{to->micros - jump * kMicrosPerSecond}) - boundaries(part, Moment{from->micros});
  });
}

Function extracting(Part part) {
  return simply([part](Call&, Moment moment) { return part_of(part, moment); });
}

Function clock(bool local) {
  return [local](const Terms& arguments, const Run& run) {
    require_arguments(arguments, 0);
    const std::time_t seconds = std::chrono::system_clock::to_time_t(run.started);
    std::tm here{};
    localtime_r(&seconds, &here);
    const int64_t micros = std::chrono::floor<std::chrono::microseconds>(run.started).time_since_epoch().count();
    const int ahead = local ? static_cast<int>(here.tm_gmtoff) : 0;
    const Type type{.kind = Kind::timestamp, .seconds_ahead = ahead};
    Term now = Term::constant(make_column(type, RawVector<int64_t>(1, micros + ahead * kMicrosPerSecond)), type);
    now.is_instant = true;
    return now;
  };
}

}  // namespace

std::string_view date_part_name(const std::string& spelling) {
  Terms part{Term::constant(make_text(spelling), {Kind::string})};
  return info(take_part(part, 1)).names[0];
}

Functions date_functions() {
  return {
      {"GETDATE", clock(true)},
      {"GETUTCDATE", clock(false)},
      {"YEAR", extracting(Part::year)},
      {"MONTH", extracting(Part::month)},
      {"DAY", extracting(Part::day)},
      {"DATEPART",
       [](Terms arguments, const Run& run) {
         const Part part = take_part(arguments, 2);
         return extracting(part)(arguments, run);
       }},
      {"DATEADD",
       [](Terms arguments, const Run&) {
         const Part part = take_part(arguments, 3);
         if (arguments[1].type.is_clocked()) return add_to_clocked(part, arguments[0], arguments[1]);
         Term sum = lift(arguments,
                         [part](Call& call, int64_t count, Moment moment) { return add(call, part, count, moment); });
         sum.is_instant = arguments[1].is_instant;
         sum.type.seconds_ahead = arguments[1].type.seconds_ahead;
         return sum;
       }},
      {"DATEDIFF",
       [](Terms arguments, const Run&) {
         const Part part = take_part(arguments, 3);
         if (arguments[0].type.is_clocked() || arguments[1].type.is_clocked())
           return difference_of_clocked(part, arguments);
         return lift(arguments,
                     [part](Call&, Moment from, Moment to) { return boundaries(part, to) - boundaries(part, from); });
       }},
  };
}

}  // namespace rowturn
