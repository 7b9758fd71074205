#pragma once

#include <tuple>

#include "components/shared/expression/clocks.hpp"
#include "components/shared/expression/term.hpp"
#include "core/convert/format.hpp"

// Turns a function of single values into a loop over columns. The types of its parameters say which arguments it
// accepts; a null argument gives null without a call.

namespace rowturn {

/// Microseconds since 1970, from a date or a timestamp, on the clocks of its zone if it has one.
enum class Moment : int64_t {};
/// A timestamp as it is held; the caller knows its clock.
enum class Ticks : int64_t {};
/// A decimal's digits; the caller knows the scale.
enum class Digits : Int128 {};

/// What a kernel can do besides return a value.
struct Call {
  std::string buffer;  ///< for a text result
  const char* failure = nullptr;
  Code code = Code::expression;
  bool null = false;
  size_t room = SIZE_MAX;  ///< for the batch's text results

  /// Before a text of this size is made: asks for a smaller batch if it would not fit.
  void need_room(size_t bytes) const {
    if (bytes > room) throw BatchTooLarge();
  }

  /// Each returns a value of any type, for the kernel to return.
  struct Nothing {
    template <class T>
    operator T() const {  // NOLINT(google-explicit-constructor)
      return T{};
    }
  };
  Nothing fail(const char* reason, Code why = Code::expression) {
    failure = reason;
    code = why;
    return give_null();
  }
  Nothing overflow() { return fail("the result is out of range", Code::overflow); }
  Nothing give_null() {
    null = true;
    return {};
  }
};

/// How a kernel's parameter is checked and read, and its result collected.
template <class T>
struct Plain {
  explicit Plain(const Column& column) : values(values_of<T>(column).data()) {}
  T operator[](size_t row) const { return values[row]; }
  const T* values;
};

template <class T>
struct Parameter;
template <>
struct Parameter<int64_t> : Plain<int64_t> {
  using Plain::Plain;
  static Type type() { return {Kind::int64}; }
  static Term accept(const Term& term) { return term.expect(term.type.is_integer(), type(), "a whole number"); }
};
template <>
struct Parameter<double> : Plain<double> {
  using Plain::Plain;
  static Type type() { return {Kind::float64}; }
  static Term accept(const Term& term) { return term.expect(term.type.is_number(), type(), "a number"); }
};
template <>
struct Parameter<Digits> : Plain<Digits> {
  using Plain::Plain;
  static Term accept(const Term& term) { return term.as(term.type.as_decimal()); }
};
template <>
struct Parameter<Moment> : Plain<Moment> {
  using Plain::Plain;
  static Type type() { return {Kind::timestamp}; }
  static Term accept(const Term& term) {
    if (term.type.is_clocked()) return local_time(term, kMicroDecimals);
    return term.expect(term.type.is_moment() || term.literal, type(), "a date or timestamp");
  }
};
template <>
struct Parameter<Ticks> : Plain<Ticks> {
  using Plain::Plain;
  static Term accept(const Term& term) { return term; }
};
template <>
struct Parameter<bool> {
  explicit Parameter(const Column& column) : values(bools_of(column)) {}
  bool operator[](size_t row) const { return values[row] != 0; }
  static Type type() { return {Kind::boolean}; }
  static Term accept(const Term& term) { return term.expect(term.type.kind == Kind::boolean, type(), "true or false"); }
  Mask values;
};
template <>
struct Parameter<std::string_view> : Texts {
  using Texts::Texts;
  static Type type() { return {Kind::string}; }
  static Term accept(const Term& term) { return term.expect(term.type.native().is_text(), type(), "text"); }
};

void require_arguments(const Terms& arguments, size_t count);
/// The rows that are active and have no null among `columns`.
Mask rows_to_compute(const Scope& scope, std::span<const Column> columns);
size_t room_for_texts(const Scope& scope, std::span<const Column> arguments);
void report_call(const Scope& scope, size_t row, const Call& call, const Terms& arguments,
                 std::span<const Column> columns);

template <class Result, class... Parameters, class Kernel, size_t... I>
Column run_kernel(const Scope& scope, const Type& type, const Terms& arguments, const Kernel& kernel,
                  std::index_sequence<I...>) {
  constexpr bool kText = std::is_same_v<Result, std::string_view>;
  const std::array<Column, sizeof...(I)> columns{arguments[I].run(scope)...};
  const std::tuple<Parameter<Parameters>...> readers{columns[I]...};
  Mask valid = rows_to_compute(scope, columns);
  const size_t rows = valid.size();
  std::conditional_t<kText, TextBuilder, RawVector<Result>> results(rows);
  Call call;
  if constexpr (kText) call.room = room_for_texts(scope, columns);
  for (size_t row = 0; row < rows; ++row) {
    const Result result = valid[row] != 0 ? kernel(call, std::get<I>(readers)[row]...) : Result{};
    if (call.null) [[unlikely]] {
      if (call.failure != nullptr) report_call(scope, row, call, arguments, columns);
      valid[row] = 0;
      call.null = false;
      call.failure = nullptr;
    }
    if constexpr (kText) {
      call.need_room(results.bytes() + result.size());
      valid[row] != 0 ? results.add(result) : results.add_null();
    } else {
      results[row] = result;
    }
  }
  if constexpr (kText) {
    return std::move(results).finish();
  } else if constexpr (std::is_same_v<Result, bool>) {
    return make_bools({reinterpret_cast<const uint8_t*>(results.data()), rows}, valid);
  } else {
    return make_column(type, std::move(results), valid);
  }
}

template <class Kernel, class Result, class... Parameters>
Term lift_as(const Type& type, const Terms& given, const Kernel& kernel,
             Result (Kernel::*)(Call&, Parameters...) const) {
  require_arguments(given, sizeof...(Parameters));
  size_t next = 0;
  return {type, [type, kernel, arguments = Terms{Parameter<Parameters>::accept(given[next++])...}](const Scope& scope) {
            return run_kernel<Result, Parameters...>(scope, type, arguments, kernel,
                                                     std::index_sequence_for<Parameters...>());
          }};
}

/// `kernel` is a lambda such as `[](Call&, std::string_view text, int64_t count) -> std::string_view`.
template <class Kernel>
Term lift(const Type& type, const Terms& arguments, const Kernel& kernel) {
  return lift_as(type, arguments, kernel, &Kernel::operator());
}

template <class Kernel>
Term lift(const Terms& arguments, const Kernel& kernel) {
  return lift(Parameter<typename decltype(std::function(kernel))::result_type>::type(), arguments, kernel);
}

/// `digits` as a value of `precision` digits, or an overflow.
inline Digits fitted(Call& call, Int128 digits, int precision) {
  if (digits >= power_of_ten(precision) || digits <= -power_of_ten(precision)) return call.overflow();
  return Digits{digits};
}

/// Divides, and rounds half away from zero.
inline Int128 divide_rounding(Int128 value, Int128 by) {
  const Int128 rest = value % by < 0 ? -(value % by) : value % by;
  const bool away = rest >= (by < 0 ? -by : by) - rest;
  return value / by + (away ? ((value < 0) == (by < 0) ? 1 : -1) : 0);
}

/// Rounds the shortest decimal form of `value`, which is the number that its user sees. False if it is out of range.
bool round_float(double value, int scale, Int128& digits);

}  // namespace rowturn
