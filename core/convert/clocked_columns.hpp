#pragma once

#include "core/convert/convert.hpp"

// Columns of timestamps that have a zone, or another unit than the microsecond.

namespace rowturn {

/// In the zone's own time. Without a `format`, with all the type's decimals and then the offset.
Column clocked_to_text(const Column& column, const ClockKind& clock, std::string_view format);

/// From text, dates or timestamps of any clock, to dates or timestamps of any clock. A date is the zone's own.
Column convert_clocked(const Column& column, const Type& from, const TypeSpec& to, Faults& faults,
                       std::string_view name);

}  // namespace rowturn
