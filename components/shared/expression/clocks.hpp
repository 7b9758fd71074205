#pragma once

#include "components/shared/expression/term.hpp"

// Terms that are timestamps with a zone or with nanoseconds.

namespace rowturn {

/// That of a timestamp, and else our own.
inline ClockKind clock_of(const Term& term) { return term.type.clock().value_or(ClockKind()); }

/// What the clocks of the term's zone show, as a timestamp without a zone, cut to `decimals`.
Term local_time(const Term& clocked, int decimals);

/// Two terms, one of which `is_clocked`, as timestamps that both have a zone or both have none. A date, and a literal
/// without an offset, take the other's zone. Refuses a timestamp whose zone would be a guess.
Terms on_one_timeline(const Term& a, const Term& b);

}  // namespace rowturn
