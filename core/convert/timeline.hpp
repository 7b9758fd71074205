#pragma once

#include <chrono>

#include "core/convert/temporal.hpp"
#include "core/data/type.hpp"

namespace rowturn {

/// Goes between the ticks of a timestamp type and what a clock in its zone shows.
class Timeline {
 public:
  /// Fails for a zone that is neither in the time zone database nor an offset such as +05:30.
  explicit Timeline(const ClockKind& clock);

  /// Nothing if it lies further off than microseconds reach.
  std::optional<WallTime> shown(int64_t ticks) const;

  /// A time without an offset is one of this zone: the earlier, if the clocks show it twice, and one that they skip
  /// lies as far past the jump. Without a zone, a time with an offset gives UTC.
  const Flaw* ticks_of(const WallTime& time, int64_t& ticks) const;

  /// Whether the zone's clocks ever showed this time with this offset.
  bool has(const WallTime& time) const;

 private:
  int offset_at(int64_t micros) const;
  int offset_of_local(int64_t micros) const;

  int decimals_;
  int64_t micros_per_tick_;                       ///< 1 for nanoseconds too
  const std::chrono::time_zone* zone_ = nullptr;  ///< null if the offset never changes
  std::optional<int> fixed_offset_;
};

}  // namespace rowturn
