#include <cmath>

#include "components/shared/expression/kernel.hpp"

namespace rowturn {
namespace {

constexpr const char* kByZero = "division by zero";
constexpr int kLeastQuotientScale = 6;

Term on_integers(char symbol, const Terms& both) {
  switch (symbol) {
    case '+':
      return lift(both, [](Call& call, int64_t a, int64_t b) -> int64_t {
        return __builtin_add_overflow(a, b, &a) ? call.overflow() : a;
      });
    case '-':
      return lift(both, [](Call& call, int64_t a, int64_t b) -> int64_t {
        return __builtin_sub_overflow(a, b, &a) ? call.overflow() : a;
      });
    case '*':
      return lift(both, [](Call& call, int64_t a, int64_t b) -> int64_t {
        return __builtin_mul_overflow(a, b, &a) ? call.overflow() : a;
      });
    case '/':
      return lift(both, [](Call& call, int64_t a, int64_t b) -> int64_t {
        if (b == 0) return call.fail(kByZero);
        return b == -1 && a == INT64_MIN ? call.overflow() : a / b;
      });
    default:
      return lift(both, [](Call& call, int64_t a, int64_t b) -> int64_t {
        if (b == 0) return call.fail(kByZero);
        return b == -1 ? 0 : a % b;
      });
  }
}

template <class Operation>
Term on_floats(const Terms& both, bool divides, Operation operation) {
  return lift(both, [=](Call& call, double a, double b) -> double {
    if (divides && b == 0) return call.fail(kByZero);
    const double result = operation(a, b);
    return std::isinf(result) && std::isfinite(a) && std::isfinite(b) ? call.overflow() : result;
  });
}

Term on_floats(char symbol, const Terms& both) {
  switch (symbol) {
    case '+': return on_floats(both, false, std::plus());
    case '-': return on_floats(both, false, std::minus());
    case '*': return on_floats(both, false, std::multiplies());
    case '/': return on_floats(both, true, std::divides());
    default: return on_floats(both, true, [](double a, double b) { return std::fmod(a, b); });
  }
}

/// `dividend` x 10^`shift` / `divisor`, where the product needs more than 128 bits.
Digits divide_widely(Call& call, Int128 dividend, int shift, Int128 divisor) {
  const auto size_of = [](Int128 value) { return static_cast<UInt128>(value < 0 ? -value : value); };
  const UInt128 by = size_of(divisor);
  const auto limit = static_cast<UInt128>(power_of_ten(kMaxPrecision));
  UInt128 quotient = size_of(dividend) / by;
  UInt128 rest = size_of(dividend) % by;
  for (int digit = 0; digit < shift; ++digit) {
    if (quotient >= limit / 10) return call.overflow();
    quotient *= 10;
    // Ten times the rest may not fit either, so it is added up, and the divisor taken out along the way.
    const UInt128 step = std::exchange(rest, 0);
    for (int times = 0; times < 10; ++times) {
      if ((rest += step) < by) continue;
      rest -= by;
      ++quotient;
    }
  }
  quotient += 2 * rest >= by ? 1 : 0;
  if (quotient >= limit) return call.overflow();
  const auto digits = static_cast<Int128>(quotient);
  return Digits{(dividend < 0) == (divisor < 0) ? digits : -digits};
}

Term divide_decimals(const Terms& both, const Type& left, const Type& right) {
  const int scale = std::max({left.scale, right.scale, kLeastQuotientScale});
  const int shift = scale - left.scale + right.scale;
  if (shift >= 2 * kMaxPrecision) refuse("the quotient has too many decimals; cast an operand to (DT_R8)");
  return lift(Type::decimal(kMaxPrecision, scale), both, [shift](Call& call, Digits a, Digits b) -> Digits {
    if (b == Digits{}) return call.fail(kByZero);
    Int128 scaled = 0;
    if (shift > kMaxPrecision || __builtin_mul_overflow(static_cast<Int128>(a), power_of_ten(shift), &scaled)) {
      return divide_widely(call, static_cast<Int128>(a), shift, static_cast<Int128>(b));
    }
    return fitted(call, divide_rounding(scaled, static_cast<Int128>(b)), kMaxPrecision);
  });
}

Term on_decimals(char symbol, const Terms& both) {
  const Type left = both[0].type.as_decimal();
  const Type right = both[1].type.as_decimal();
  if (symbol == '/') return divide_decimals(both, left, right);
  if (symbol == '*') {
    if (left.scale + right.scale > kMaxPrecision)
      refuse("the product has more than 38 decimals; cast an operand to fewer");
    const Type type = Type::decimal(std::min(left.size + right.size, kMaxPrecision), left.scale + right.scale);
    return lift(type, both, [](Call& call, Digits a, Digits b) -> Digits {
      Int128 product = 0;
      if (__builtin_mul_overflow(static_cast<Int128>(a), static_cast<Int128>(b), &product)) return call.overflow();
      return fitted(call, product, kMaxPrecision);
    });
  }
  const int scale = std::max(left.scale, right.scale);
  const int whole = std::max(left.size - left.scale, right.size - right.scale) + 1;
  const Int128 left_factor = power_of_ten(scale - left.scale);
  const Int128 right_factor = power_of_ten(scale - right.scale) * (symbol == '-' ? -1 : 1);
  return lift(Type::decimal(std::min(whole + scale, kMaxPrecision), scale), both,
              [=](Call& call, Digits a, Digits b) -> Digits {
                Int128 x = 0;
                Int128 y = 0;
                if (__builtin_mul_overflow(static_cast<Int128>(a), left_factor, &x) ||
                    __builtin_mul_overflow(static_cast<Int128>(b), right_factor, &y)) {
                  return call.overflow();
                }
                if (symbol == '%') return y == 0 ? call.fail(kByZero) : Digits{x % y};
                return __builtin_add_overflow(x, y, &x) ? call.overflow() : fitted(call, x, kMaxPrecision);
              });
}

}  // namespace

Term apply_arithmetic(char symbol, const Term& left, const Term& right) {
  const Terms both{left.number(), right.number()};
  const auto any = [&](Kind kind) { return both[0].type.kind == kind || both[1].type.kind == kind; };
  if (any(Kind::float64)) return on_floats(symbol, both);
  return any(Kind::decimal) ? on_decimals(symbol, both) : on_integers(symbol, both);
}

}  // namespace rowturn
