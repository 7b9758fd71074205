#include "components/shared/expression/clocks.hpp"

#include "components/shared/expression/kernel.hpp"
#include "core/convert/timeline.hpp"

namespace rowturn {
namespace {

/// Microseconds reach further, so a literal gets nanoseconds only if it has them.
int decimals_of(const Term& term) {
  if (!term.literal) return clock_of(term).decimals;
  WallTime time;
  parse_wall_time(*term.literal, {}, time);
  return time.nanos == 0 ? kMicroDecimals : kNanoDecimals;
}

Term beside(const Term& term, const Term& other) {
  const ClockKind theirs = clock_of(other);
  if (!other.type.is_clocked() || !clock_of(term).zone.empty()) return term;
  if (term.type.clock() && !theirs.zone.empty() && !theirs.is_utc() && !term.is_instant && !term.cast_from) {
    refuse("one time is in {} and the other has no zone; the cast (DT_DBTIMESTAMP) gives the first one's local time",
           theirs.zone);
  }
  return term.expect(term.type.is_time() || term.literal, other.type.with_clock({decimals_of(term), theirs.zone}),
                     "a date or timestamp");
}

}  // namespace

Term local_time(const Term& clocked, int decimals) {
  const ClockKind local{decimals};
  return lift(clocked.type.with_clock(local), {clocked},
              [from = Timeline(clock_of(clocked)), to = Timeline(local)](Call& call, Ticks ticks) -> int64_t {
                std::optional<WallTime> time = from.shown(static_cast<int64_t>(ticks));
                if (!time) return call.overflow();
                time->offset.reset();
                int64_t shown = 0;
                const Flaw* flaw = to.ticks_of(*time, shown);
                return flaw != nullptr && flaw->code == Code::overflow ? call.overflow() : shown;
              });
}

Terms on_one_timeline(const Term& a, const Term& b) { return {beside(a, b), beside(b, a)}; }

}  // namespace rowturn
