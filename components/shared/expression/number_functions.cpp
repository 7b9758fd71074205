#include <cmath>

#include "components/shared/expression/functions.hpp"

namespace rowturn {
namespace {

/// A function on floats. Where finite arguments give no finite result, that is a fault.
template <class... Floats, class Compute>
Function of_floats(Compute compute) {
  return simply([compute](Call& call, Floats... values) -> double {
    const double result = compute(values...);
    if (std::isfinite(result) || !(std::isfinite(values) && ...)) return result;
    return std::isnan(result) || ((values == 0) || ...) ? call.fail("the function is not defined") : call.overflow();
  });
}

/// 9.9 rounds up to a value with one more digit.
Type with_room_to_round(const Type& number) {
  return number.scale == 0 ? number.as_decimal()
                           : Type::decimal(std::min(number.size + 1, kMaxPrecision), number.scale);
}

/// A function that keeps its argument's kind of type. `exact` takes digits and the digits of 1.
template <class Exact, class Inexact>
Function keeping_type(Exact exact, Inexact inexact) {
  return [=](const Terms& arguments, const Run&) {
    require_arguments(arguments, 1);
    const Term number = arguments[0].number();
    if (number.type.kind == Kind::float64)
      return lift({number}, [=](Call&, double value) -> double { return inexact(value); });
    const Type type = with_room_to_round(number.type);
    return lift(type, {number},
                [=](Call& call, Digits value) {
                  return fitted(call, exact(static_cast<Int128>(value), power_of_ten(type.scale)), type.size);
                })
        .as(number.type.is_integer() ? number.type : type);
  };
}

double round_to(double value, int64_t places) {
  constexpr int64_t kExactPowers = 22;
  const auto scale = static_cast<int>(std::min<int64_t>(places, 400));
  if (places <= kExactPowers) {
    const auto factor = static_cast<double>(power_of_ten(scale));
    const double scaled = value * factor;
    // Near a half, the product's own rounding could decide; 2.675 must round as it is written.
    if (std::abs(scaled) < 1e9 && std::abs(std::abs(scaled - std::trunc(scaled)) - 0.5) > 1e-6)
      return std::round(scaled) / factor + 0.0;
  }
  Int128 digits = 0;
  if (round_float(value, scale, digits)) parse_float(fmt::format("{}e-{}", digits, scale), {.decimal = '.'}, value);
  return value;
}

Term round(const Terms& arguments, const Run& /*run*/) {
  constexpr const char* kNegative = "the number of decimals cannot be negative";
  require_arguments(arguments, 2);
  const Term number = arguments[0].number();
  if (number.type.kind == Kind::float64) {
    return lift({number, arguments[1]}, [](Call& call, double value, int64_t places) -> double {
      return places < 0 ? call.fail(kNegative) : round_to(value, places);
    });
  }
  const Type type = with_room_to_round(number.type);
  return lift(type, {number, arguments[1]},
              [type](Call& call, Digits value, int64_t places) -> Digits {
                if (places < 0) return call.fail(kNegative);
                const Int128 unit = power_of_ten(type.scale - static_cast<int>(std::min<int64_t>(places, type.scale)));
                return fitted(call, divide_rounding(static_cast<Int128>(value), unit) * unit, type.size);
              })
      .as(number.type.is_integer() ? number.type : type);
}

Int128 floor_to(Int128 value, Int128 unit) { return (value / unit - (value % unit < 0 ? 1 : 0)) * unit; }

}  // namespace

Functions number_functions() {
  return {
      {"ABS", keeping_type([](Int128 value, Int128) { return value < 0 ? -value : value; },
                           [](double value) { return std::abs(value); })},
      {"FLOOR", keeping_type(floor_to, [](double value) { return std::floor(value); })},
      {"CEILING", keeping_type([](Int128 value, Int128 one) { return -floor_to(-value, one); },
                               [](double value) { return std::ceil(value) + 0.0; })},
      {"ROUND", round},
      {"SIGN", simply([](Call& call, double value) -> int64_t {
         if (std::isnan(value)) return call.fail("it has no sign");
         return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0);
       })},
      {"EXP", of_floats<double>([](double value) { return std::exp(value); })},
      {"LN", of_floats<double>([](double value) { return std::log(value); })},
      {"LOG", of_floats<double>([](double value) { return std::log10(value); })},
      {"SQRT", of_floats<double>([](double value) { return std::sqrt(value); })},
      {"SQUARE", of_floats<double>([](double value) { return value * value; })},
      {"POWER", of_floats<double, double>([](double value, double power) { return std::pow(value, power); })},
  };
}

}  // namespace rowturn
