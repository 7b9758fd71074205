#include <cmath>

#include "components/shared/expression/kernel.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

struct SsisType {
  std::string_view name;
  Kind kind;
  size_t sizes = 0;
  int64_t least = INT64_MIN;
  int64_t most = INT64_MAX;
};

constexpr auto kTypes = std::to_array<SsisType>({
    {"DT_I1", Kind::int32, 0, INT8_MIN, INT8_MAX},
    {"DT_I2", Kind::int32, 0, INT16_MIN, INT16_MAX},
    {"DT_I4", Kind::int32, 0, INT32_MIN, INT32_MAX},
    {"DT_I8", Kind::int64},
    {"DT_UI1", Kind::int32, 0, 0, UINT8_MAX},
    {"DT_UI2", Kind::int32, 0, 0, UINT16_MAX},
    {"DT_UI4", Kind::int64, 0, 0, UINT32_MAX},
    {"DT_R4", Kind::float64},
    {"DT_R8", Kind::float64},
    {"DT_BOOL", Kind::boolean},
    {"DT_NUMERIC", Kind::decimal, 2},
    {"DT_DECIMAL", Kind::decimal, 1},
    {"DT_CY", Kind::decimal},
    {"DT_WSTR", Kind::string, 1},
    {"DT_STR", Kind::string, 2},
    {"DT_DBDATE", Kind::date},
    {"DT_DATE", Kind::timestamp},
    {"DT_DBTIMESTAMP", Kind::timestamp},
});

const SsisType& find_type(const std::string& name) {
  const auto* found = std::ranges::find(kTypes, name, &SsisType::name);
  if (found != kTypes.end()) return *found;
  std::array<std::string_view, kTypes.size()> names;
  std::ranges::transform(kTypes, names.begin(), &SsisType::name);
  refuse("there is no type {}{}", quote(name), suggest(name, names));
}

Term rounded(const Term& number, const Type& type) {
  if (number.type.kind == Kind::float64) {
    return lift(type, {number}, [type](Call& call, double value) -> Digits {
      Int128 digits = 0;
      if (type.scale == 0 && std::abs(value) < 1e18) return fitted(call, std::llround(value), type.size);
      return round_float(value, type.scale, digits) ? fitted(call, digits, type.size) : call.overflow();
    });
  }
  const int shift = type.scale - number.type.scale;
  return lift(type, {number}, [shift, precision = type.size](Call& call, Digits value) -> Digits {
    auto digits = static_cast<Int128>(value);
    if (shift < 0) return fitted(call, divide_rounding(digits, power_of_ten(-shift)), precision);
    return __builtin_mul_overflow(digits, power_of_ten(shift), &digits) ? call.overflow()
                                                                        : fitted(call, digits, precision);
  });
}

template <class Integer>
Term narrowed(const Term& whole, const SsisType& to) {
  const auto within = [&to](Call& call, Int128 value) -> Integer {
    return value < to.least || value > to.most ? call.overflow() : static_cast<Integer>(value);
  };
  if (whole.type.is_integer())
    return lift({to.kind}, {whole}, [within](Call& call, int64_t value) { return within(call, value); });
  return lift({to.kind}, {whole},
              [within](Call& call, Digits value) { return within(call, static_cast<Int128>(value)); });
}

}  // namespace

Type type_for(const std::string& ssis_type, std::span<const int> sizes) {
  const SsisType& type = find_type(ssis_type);
  if (sizes.size() != type.sizes) {
    refuse("{} takes {} numbers after it, as in (DT_WSTR,50) and (DT_NUMERIC,9,2)", ssis_type, type.sizes);
  }
  if (type.kind == Kind::string) return Type::parse(fmt::format("string({})", sizes[0]));
  if (type.kind != Kind::decimal) return {type.kind};
  if (sizes.empty()) return Type::decimal(19, 4);
  return Type::parse(fmt::format("decimal({},{})", sizes.size() == 2 ? sizes[0] : kMaxPrecision, sizes.back()));
}

Term apply_cast(const std::string& ssis_type, std::span<const int> sizes, const Term& given) {
  // A literal that does not convert is a fault of the rows that reach it, like any other text.
  const Term operand{given.type, given.run, given.name};
  const Type to = type_for(ssis_type, sizes);
  const Type& from = operand.type;
  if (from.kind == Kind::boolean && to.is_number()) {
    return apply_cast(ssis_type, sizes, lift({operand}, [](Call&, bool value) -> int64_t { return value ? -1 : 0; }));
  }
  if (!to.is_text() && !from.is_text() && (from.kind != Kind::other || from.is_time()) &&
      from.is_time() != to.is_time()) {
    refuse("cannot cast {} to {}", from.name(), ssis_type);
  }
  if (to.is_integer()) {
    Term whole = from.is_number() ? operand : operand.as({Kind::int64});
    if (!whole.type.is_integer()) whole = rounded(whole, Type::decimal(kMaxPrecision, 0));
    return to.kind == Kind::int32 ? narrowed<int32_t>(whole, find_type(ssis_type))
                                  : narrowed<int64_t>(whole, find_type(ssis_type));
  }
  if (from.is_number() && to.kind == Kind::decimal) return rounded(operand, to);
  if (from.is_number() && to.kind == Kind::boolean)
    return lift({operand}, [](Call&, double value) { return value != 0; });
  if (from.clock() && to.kind == Kind::date) {
    return lift(to, {operand}, [](Call&, Moment moment) {
      return static_cast<int32_t>(floor_divide(static_cast<int64_t>(moment), kMicrosPerDay));
    });
  }
  if (from.is_clocked() && to.kind == Kind::timestamp)
    return local_time(operand, std::max(clock_of(operand).decimals, kMicroDecimals));
  Term converted = operand.as(to);
  if (to.kind == Kind::timestamp) converted.cast_from = given.literal;
  return converted;
}

}  // namespace rowturn
