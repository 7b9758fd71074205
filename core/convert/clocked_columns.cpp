#include "core/convert/clocked_columns.hpp"

#include "core/convert/format.hpp"
#include "core/convert/timeline.hpp"

namespace rowturn {
namespace {

const Flaw kTooFarOff{Code::overflow, "it lies too far off"};

/// Makes a column of `to`: `read(row, time)` gives each row's time, and `write(time, value)` its value.
template <class T, class Read, class Write>
Column convert_times(const Column& column, const Type& from, const Type& to, Faults& faults, std::string_view name,
                     Read read, Write write) {
  RawVector<T> values(length(column), 0);
  Mask valid = valid_mask(column);
  for (size_t row = 0; row < values.size(); ++row) {
    if (valid[row] == 0) continue;
    WallTime time;
    const Flaw* flaw = read(row, time);
    if (flaw == nullptr || flaw->code == Code::truncation) {
      if (const Flaw* unfit = write(time, values[row])) flaw = unfit;
    }
    if (flaw == nullptr) continue;
    valid[row] = flaw->code == Code::truncation;
    faults.add(row, flaw->code, name, [&] {
      const std::string value = flaw == &kTooFarOff ? "a " + from.name() : show(column, from, row);
      return diagnose("cannot convert {} to {}: {}", value, to.name(), flaw->reason);
    });
  }
  return make_column(to, std::move(values), valid);
}

}  // namespace

Column clocked_to_text(const Column& column, const ClockKind& clock, std::string_view format) {
  const Timeline timeline(clock);
  const std::span<const int64_t> ticks = values_of<int64_t>(column);
  const Validity valid(column);
  const bool ends_in_z = clock.zone == "UTC";
  Bytes scratch(std::max(kLongestWallTime, format.size() * kLongestCode));
  TextBuilder texts(ticks.size());
  for (size_t row = 0; row < ticks.size(); ++row) {
    if (!valid[row]) {
      texts.add_null();
      continue;
    }
    const std::optional<WallTime> time = timeline.shown(ticks[row]);
    if (!time) throw RunError(Code::overflow, "a timestamp lies too far off to be written as text");
    char* const start = scratch.data();
    texts.add_padded(
        {start, format.empty() ? write_wall_time(start, *time, ends_in_z) : write_moment(start, *time, format)});
  }
  return std::move(texts).finish();
}

Column convert_clocked(const Column& column, const Type& from, const TypeSpec& to, Faults& faults,
                       std::string_view name) {
  const auto reading = [&](auto read) {
    const std::optional<ClockKind> clock = to.type.clock();
    if (!clock) return convert_times<int32_t>(column, from, to.type, faults, name, read, day_of_time);
    return convert_times<int64_t>(
        column, from, to.type, faults, name, read,
        [timeline = Timeline(*clock)](const WallTime& time, int64_t& ticks) { return timeline.ticks_of(time, ticks); });
  };
  if (from.is_text()) {
    const Texts texts(column);
    return reading([&](size_t row, WallTime& time) { return parse_wall_time(texts[row], to.format, time); });
  }
  if (const std::optional<ClockKind> clock = from.clock()) {
    return reading([timeline = Timeline(*clock), ticks = values_of<int64_t>(column)](size_t row, WallTime& time) {
      const std::optional<WallTime> shown = timeline.shown(ticks[row]);
      time = shown.value_or(time);
      return shown ? nullptr : &kTooFarOff;
    });
  }
  return reading([days = values_of<int32_t>(column)](size_t row, WallTime& time) {
    return __builtin_mul_overflow(days[row], kMicrosPerDay, &time.micros) ? &kTooFarOff : nullptr;
  });
}

}  // namespace rowturn
