// The aggregates that are worked out as rows pass: count, sum, avg and the spreads.

#include <cmath>
#include <unordered_map>

#include "components/shared/grouping/fixed_state.hpp"
#include "core/base/errors.hpp"

namespace rowturn {
namespace {

class Count : public FixedState<int64_t> {
 public:
  void add(const Column& values, std::span<const Row> rows, Cells cells) override {
    for_each_value(values, rows, cells, [](int64_t& count, bool, Row) { ++count; });
  }
  Column finish(Cells cells) const override {
    return results({Kind::int64}, cells, {}, [](int64_t count) { return count; });
  }
};

/// Exact sums wrap around, and count how often they did, so only a final sum can overflow.
template <class T, class State>
class Summing : public FixedState<State> {
 protected:
  void add_to(T& sum, T value, const State& of_state) {
    if constexpr (std::is_floating_point_v<T>) {
      sum += value;
    } else if (__builtin_add_overflow(sum, value, &sum)) [[unlikely]] {
      wraps_[&of_state - this->states_.data()] += value > 0 ? 1 : -1;
    }
  }
  int64_t wraps(const State& state) const {
    const auto found = wraps_.empty() ? wraps_.end() : wraps_.find(&state - this->states_.data());
    return found == wraps_.end() ? 0 : found->second;
  }

 private:
  std::unordered_map<size_t, int64_t> wraps_;
};

template <class T>
class Sum : public Summing<T, T> {
 public:
  explicit Sum(Type type) : type_(std::move(type)) {}

  void add(const Column& column, std::span<const Row> rows, Cells cells) override {
    this->for_each_value(column, rows, cells, [this, values = values_of<T>(column).data()](T& sum, bool, Row row) {
      this->add_to(sum, values[row], sum);
    });
  }

  Column finish(Cells cells) const override {
    const Int128 limit = power_of_ten(kMaxPrecision);
    return this->results(type_, cells, this->with_value(cells), [&](const T& sum) {
      if (this->wraps(sum) != 0 || (std::is_same_v<T, Int128> && (sum >= limit || sum <= -limit))) {
        throw RunError(Code::overflow,
                       diagnose("a sum does not fit {}; convert its values with {}, to {}", type_.name(), Setting{"as"},
                                type_.is_integer() ? "decimal(38,0)" : "float64"));
      }
      return sum;
    });
  }

 private:
  Type type_;
};

template <class T>
struct Mean {
  T sum;
  int64_t count;
};

template <class T>
class Average : public Summing<T, Mean<T>> {
 public:
  explicit Average(int scale) : unit_(static_cast<long double>(power_of_ten(scale))) {}

  void add(const Column& column, std::span<const Row> rows, Cells cells) override {
    this->for_each_value(column, rows, cells,
                         [this, values = values_of<T>(column).data()](Mean<T>& mean, bool, Row row) {
                           this->add_to(mean.sum, values[row], mean);
                           ++mean.count;
                         });
  }

  Column finish(Cells cells) const override {
    const long double wrap = std::ldexp(1.0L, 8 * sizeof(T));
    return this->results({Kind::float64}, cells, this->with_value(cells), [&](const Mean<T>& mean) {
      const long double sum = static_cast<long double>(mean.sum) + static_cast<long double>(this->wraps(mean)) * wrap;
      const long double parts = unit_ * static_cast<long double>(std::max<int64_t>(mean.count, 1));
      // Where both are exact as float64, one division rounds once; the wider type would round twice.
      const bool exact = static_cast<double>(sum) == sum && static_cast<double>(parts) == parts;
      return exact ? static_cast<double>(sum) / static_cast<double>(parts) : static_cast<double>(sum / parts);
    });
  }

 private:
  long double unit_;
};

template <class T>
struct Moments {
  T origin;  ///< the first value; distances from it keep their digits even where the values are huge
  int64_t count;
  double mean;
  double squares;
};

/// Welford's method.
template <class T>
class Spread : public FixedState<Moments<T>> {
 public:
  Spread(Aggregate aggregate, int scale)
      : lost_(aggregate == Aggregate::var_samp || aggregate == Aggregate::stddev_samp ? 1 : 0),
        root_(aggregate == Aggregate::stddev_samp || aggregate == Aggregate::stddev_pop),
        unit_(static_cast<double>(power_of_ten(scale))) {}

  void add(const Column& column, std::span<const Row> rows, Cells cells) override {
    this->for_each_value(column, rows, cells,
                         [values = values_of<T>(column).data()](Moments<T>& state, bool first, Row row) {
                           if (first) state.origin = values[row];
                           const double value = distance(values[row], state.origin);
                           const double step = value - state.mean;
                           state.mean += step / static_cast<double>(++state.count);
                           state.squares += step * (value - state.mean);
                         });
  }

  Column finish(Cells cells) const override {
    Mask enough(cells.size());
    std::ranges::transform(cells, enough.begin(), [&](size_t cell) { return this->states_[cell].count > lost_; });
    return this->results({Kind::float64}, cells, enough, [&](const Moments<T>& state) {
      const double variance =
          state.squares / (static_cast<double>(std::max<int64_t>(state.count - lost_, 1)) * unit_ * unit_);
      return root_ ? std::sqrt(variance) : variance;
    });
  }

 private:
  static double distance(T value, T origin) {
    if constexpr (!std::is_floating_point_v<T>) {
      if (T exact = 0; !__builtin_sub_overflow(value, origin, &exact)) return static_cast<double>(exact);
    }
    return static_cast<double>(value) - static_cast<double>(origin);
  }

  int64_t lost_;  ///< degrees of freedom
  bool root_;
  double unit_;
};

template <class T>
std::unique_ptr<Accumulator> calculator_of(Aggregate aggregate, const AggregateTypes& types) {
  if (aggregate == Aggregate::sum) return std::make_unique<Sum<T>>(types.output);
  if (aggregate == Aggregate::avg) return std::make_unique<Average<T>>(types.input.scale);
  return std::make_unique<Spread<T>>(aggregate, types.input.scale);
}

}  // namespace

std::unique_ptr<Accumulator> make_calculator(Aggregate aggregate, const AggregateTypes& types) {
  if (aggregate == Aggregate::count) return std::make_unique<Count>();
  if (types.input.kind == Kind::decimal) return calculator_of<Int128>(aggregate, types);
  return types.input.is_integer() ? calculator_of<int64_t>(aggregate, types) : calculator_of<double>(aggregate, types);
}

}  // namespace rowturn
