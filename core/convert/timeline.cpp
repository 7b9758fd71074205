#include "core/convert/timeline.hpp"

#include <algorithm>
#include <array>

namespace rowturn {
namespace {

const Flaw kOffTimeline{Code::overflow, "it is out of range"};
const Flaw kBetweenTicks{Code::truncation, "it has more decimals of a second"};

/// The library's calendar ends long before a timestamp's does.
std::chrono::seconds within_calendar(int64_t micros) {
  constexpr int64_t kTenThousandYears = int64_t{10'000} * 366 * 86'400;
  return std::chrono::seconds(
      std::clamp(floor_divide(micros, kMicrosPerSecond), -kTenThousandYears, kTenThousandYears));
}

}  // namespace

Timeline::Timeline(const ClockKind& clock)
    : decimals_(clock.decimals),
      micros_per_tick_(static_cast<int64_t>(power_of_ten(std::max(kMicroDecimals - clock.decimals, 0)))),
      fixed_offset_(clock.is_utc() ? 0 : parse_offset(clock.zone)) {
  if (clock.zone.empty() || fixed_offset_) return;
  try {
    zone_ = std::chrono::locate_zone(clock.zone);
  } catch (const std::runtime_error&) {
    fail("there is no time zone {}", quote(clock.zone));
  }
}

int Timeline::offset_at(int64_t micros) const {
  struct Period {
    const std::chrono::time_zone* zone;
    std::chrono::sys_seconds begin;
    std::chrono::sys_seconds end;
    int offset;
  };
  // The library goes through the zone's rules at every call, so each span of 24 days remembers its last answer.
  thread_local std::vector<Period> periods(1024);
  const std::chrono::sys_seconds moment(within_calendar(micros));
  Period& period = periods[(static_cast<uint64_t>(moment.time_since_epoch().count()) >> 21U) % periods.size()];
  if (period.zone != zone_ || moment < period.begin || moment >= period.end) {
    const std::chrono::sys_info found = zone_->get_info(moment);
    period = {zone_, found.begin, found.end, static_cast<int>(found.offset.count())};
  }
  return period.offset;
}

int Timeline::offset_of_local(int64_t micros) const {
  return static_cast<int>(zone_->get_info(std::chrono::local_seconds(within_calendar(micros))).first.offset.count());
}

std::optional<WallTime> Timeline::shown(int64_t ticks) const {
  WallTime time{.decimals = decimals_};
  if (decimals_ == kNanoDecimals) {
    time.micros = floor_divide(ticks, kNanosPerMicro);
    time.nanos = static_cast<int>((ticks % kNanosPerMicro + kNanosPerMicro) % kNanosPerMicro);
  } else if (__builtin_mul_overflow(ticks, micros_per_tick_, &time.micros)) {
    return std::nullopt;
  }
  time.offset = zone_ != nullptr ? offset_at(time.micros) : fixed_offset_;
  if (__builtin_add_overflow(time.micros, time.offset.value_or(0) * kMicrosPerSecond, &time.micros))
    return std::nullopt;
  return time;
}

const Flaw* Timeline::ticks_of(const WallTime& time, int64_t& ticks) const {
  const int offset = time.offset        ? *time.offset
                     : zone_ != nullptr ? offset_of_local(time.micros)
                                        : fixed_offset_.value_or(0);
  if (__builtin_sub_overflow(time.micros, offset * kMicrosPerSecond, &ticks)) return &kOffTimeline;
  if (decimals_ == kNanoDecimals)
    return __builtin_add_overflow(Int128{ticks} * kNanosPerMicro, time.nanos, &ticks) ? &kOffTimeline : nullptr;
  bool is_whole = time.nanos == 0;
  if (micros_per_tick_ > 1) {
    is_whole = is_whole && ticks % micros_per_tick_ == 0;
    ticks = floor_divide(ticks, micros_per_tick_);
  }
  return is_whole ? nullptr : &kBetweenTicks;
}

bool Timeline::has(const WallTime& time) const {
  if (zone_ == nullptr || !time.offset) return time.offset == fixed_offset_;
  return offset_at(time.micros - *time.offset * kMicrosPerSecond) == *time.offset;
}

}  // namespace rowturn
