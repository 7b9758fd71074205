#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "core/base/assert.hpp"

namespace rowturn {

/// Lets waiters through one at a time, in the order of their numbers, and blocks no thread: one that comes too early is
/// parked, and is handed to the thread that lets it through. No number may be `window` or more ahead of the turn.
template <class Waiter>
class Gate {
 public:
  explicit Gate(size_t window) : places_(window) {}

  /// Whether it is this number's turn, which it stays until it passes. If not, the waiter is parked.
  bool enter(size_t number, Waiter& waiter) {
    const std::scoped_lock lock(mutex_);
    if (number != turn_) place_of(number).parked = &waiter;
    return number == turn_;
  }

  /// Ends a number's turn, or gives it up beforehand. Returns the parked waiter whose turn has come by that, if any.
  Waiter* pass(size_t number) {
    const std::scoped_lock lock(mutex_);
    place_of(number).passed = true;
    while (std::exchange(place_of(turn_).passed, false)) ++turn_;
    return std::exchange(place_of(turn_).parked, nullptr);
  }

 private:
  struct Place {
    Waiter* parked = nullptr;
    bool passed = false;
  };

  Place& place_of(size_t number) {
    ROWTURN_ASSERT(number >= turn_ && number < turn_ + places_.size());
    return places_[number % places_.size()];
  }

  std::mutex mutex_;
  size_t turn_ = 0;
  std::vector<Place> places_;
};

}  // namespace rowturn
