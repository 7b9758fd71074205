#include "core/data/type.hpp"

#include <re2/re2.h>

#include <array>

#include "core/base/errors.hpp"
#include "core/base/unicode.hpp"
#include "core/data/foreign_type.hpp"

namespace rowturn {
namespace {

constexpr auto kNames = std::to_array<std::string_view>(
    {"undeclared", "string", "bool", "int32", "int64", "float64", "decimal", "date", "timestamp"});

std::optional<Type> meet_numbers(const Type& a, const Type& b) {
  if (a.is_integer() && b.is_integer()) return Type{Kind::int64};
  if (a.kind == Kind::float64 || b.kind == Kind::float64) {
    const Type exact = (a.kind == Kind::float64 ? b : a).as_decimal();
    return exact.size <= kFloatDigits ? std::optional(Type{Kind::float64}) : std::nullopt;
  }
  const Type left = a.as_decimal();
  const Type right = b.as_decimal();
  const int scale = std::max(left.scale, right.scale);
  const int precision = std::max(left.size - left.scale, right.size - right.scale) + scale;
  return precision <= kMaxPrecision ? std::optional(Type::decimal(precision, scale)) : std::nullopt;
}

/// Times of two zones meet in UTC. One with a zone and one without have no type in common.
std::optional<Type> meet_times(const Type& a, const Type& b) {
  const ClockKind left = a.clock().value_or(ClockKind{0});
  const ClockKind right = b.clock().value_or(ClockKind{0});
  if (left.zone.empty() != right.zone.empty()) return std::nullopt;
  const ClockKind both{std::max(left.decimals, right.decimals), left.zone == right.zone ? left.zone : "UTC"};
  return (a.is_clocked() ? a : b).with_clock(both).working();
}

std::optional<Type> meet_values(const Type& a, const Type& b) {
  if (a.is_moment() && b.is_moment() && a.seconds_ahead != b.seconds_ahead)
    return Type{.kind = Kind::timestamp, .seconds_ahead = std::nullopt};
  if (a == b) return a;
  if (a.is_null()) return b;
  if (b.is_null()) return a;
  Type left = a.native();
  const Type right = b.native();
  if (left.is_text() && right.is_text()) {
    if (left.kind != right.kind) return Type{};
    return Type{Kind::string, left.size > 0 && right.size > 0 ? std::max(left.size, right.size) : 0};
  }
  if (left.is_moment() && right.is_moment() && (a.is_clocked() || b.is_clocked())) return meet_times(a, b);
  if (left == right) return left;
  if (left.is_number() && right.is_number()) return meet_numbers(left, right);
  if (left.is_moment() && right.is_moment()) return Type{Kind::timestamp};
  return std::nullopt;
}

}  // namespace

bool ClockKind::is_utc() const { return zone == "UTC" || zone == "Etc/UTC" || zone == "+00:00"; }

Int128 power_of_ten(int exponent) {
  static constexpr auto kPowers = [] {
    std::array<Int128, kMaxPrecision + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
    return powers;
  }();
  return kPowers[exponent];
}

Type Type::parse(std::string_view name) {
  const std::string word = fold_case(trim(name));
  for (size_t kind = 1; kind < kNames.size(); ++kind) {
    if (word == kNames[kind] && word != "decimal") return {static_cast<Kind>(kind)};
  }
  int size = 0;
  int scale = 0;
  if (word.starts_with("string(")) {
    if (RE2::FullMatch(word, R"(string\( *(\d+) *\))", &size) && size > 0) return {Kind::string, size};
    refuse("{} needs a length of 1 or more, as in string(20)", quote(name));
  }
  if (word.starts_with("decimal")) {
    if (RE2::FullMatch(word, R"(decimal *\( *(\d+) *, *(\d+) *\))", &size, &scale) && size > 0 &&
        size <= kMaxPrecision && scale <= size) {
      return decimal(size, scale);
    }
    refuse("{} needs a precision of 1 to 38 and a scale no larger, as in decimal(12,2)", quote(name));
  }
  refuse("there is no type {}{}", quote(name), suggest(name, std::span(kNames).subspan(1)));
}

bool Type::is_binary() const { return foreign && foreign->is_binary(); }

bool Type::is_nested() const { return foreign && foreign->is_nested(); }

std::string Type::name() const {
  if (kind == Kind::other) return foreign ? foreign->name() : "null";
  if (kind == Kind::decimal) return fmt::format("decimal({},{})", size, scale);
  return size > 0 ? fmt::format("string({})", size) : std::string(kNames[static_cast<size_t>(kind)]);
}

Type Type::native() const { return kind == Kind::other && foreign ? foreign->native().value_or(*this) : *this; }

std::optional<ClockKind> Type::clock() const {
  if (kind == Kind::timestamp) return ClockKind();
  return kind == Kind::other && foreign ? foreign->clock() : std::nullopt;
}

Type Type::with_clock(const ClockKind& other) const { return foreign->with_clock(other); }

Type Type::working() const {
  const ClockKind own = clock().value_or(ClockKind());
  return !own.zone.empty() || own.decimals > kMicroDecimals || is_uuid() ? *this : native();
}

Type Type::as_decimal() const { return is_integer() ? decimal(kind == Kind::int32 ? 10 : 19, 0) : *this; }

bool Type::operator==(const Type& other) const {
  return kind == other.kind && size == other.size && scale == other.scale &&
         (kind != Kind::other || foreign == other.foreign ||
          (foreign && other.foreign && foreign->equals(*other.foreign)));
}

std::optional<Type> common_type(const Type& a, const Type& b) {
  std::optional<Type> both = meet_values(a, b);
  if (both && a.is_text() && b.is_text() && (a.marks || b.marks)) {
    const bool alike = a.marks && b.marks && *a.marks == *b.marks;
    both->marks = alike ? a.marks : std::make_shared<NumberFormat>(NumberFormat{.point_may_group = true});
  }
  if (both && a.json != b.json && !a.is_null() && !b.is_null()) {
    both->json = std::min(a.json, b.json);
    both->foreign = nullptr;  // which may be Arrow's type for JSON
  }
  return both;
}

std::optional<Type> common_key_type(const Type& a, const Type& b) {
  if (auto both = common_type(a, b)) return both;
  const auto without_utc = [](const Type& type) {
    const ClockKind clock = type.clock().value_or(ClockKind());
    return clock.is_utc() ? type.with_clock({clock.decimals}) : type;
  };
  return common_type(without_utc(a), without_utc(b));
}

}  // namespace rowturn
