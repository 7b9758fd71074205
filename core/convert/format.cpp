#include "core/convert/format.hpp"

#include <bit>
#include <cmath>

#include "core/base/errors.hpp"
#include "core/convert/clocked_columns.hpp"
#include "core/convert/digits.hpp"
#include "core/convert/temporal.hpp"
#include "core/data/foreign_type.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

[[gnu::always_inline]] inline char* write_short(char* out, uint64_t value) {
  const uint64_t digits = spread_digits(value);
  const unsigned zeros = std::countr_zero(digits | uint64_t{1} << 56U) / 8;
  store(out, (digits | kZeros) >> (8 * zeros));
  return out + 8 - zeros;
}

template <class Unsigned>
[[gnu::noinline]] char* write_long(char* out, Unsigned value) {
  const Unsigned upper = value / kEightDigits;
  out = upper < kEightDigits ? write_short(out, upper) : write_long(out, upper);
  store(out, spread_digits(value % kEightDigits) | kZeros);
  return out + 8;
}

[[gnu::always_inline]] inline char* write_unsigned(char* out, uint64_t value) {
  return value < kEightDigits ? write_short(out, value) : write_long(out, value);
}

char* write_sign(char* out, bool negative) {
  *out = '-';
  return out + static_cast<int>(negative);
}

char* write_integer(char* out, int64_t value) {
  return write_unsigned(write_sign(out, value < 0), value < 0 ? 0 - static_cast<uint64_t>(value) : value);
}

char* write_scaled(char* out, UInt128 size, int scale, char point) {
  char* end = size >> 64U == 0 ? write_unsigned(out, static_cast<uint64_t>(size)) : write_long(out, size);
  if (scale == 0) return end;
  if (const auto digits = end - out; digits <= scale) {
    end = std::copy_backward(out, end, out + scale + 1) + digits;
    std::fill(out, end - digits, '0');
  }
  store(end - scale + 1, load<std::array<char, 40>>(end - scale));
  end[-scale] = point;
  return end + 1;
}

char* write_decimal(char* out, Int128 value, int scale, char point) {
  // Up to eight digits, with at least one before the point, take one word.
  if (value > -Int128{kEightDigits} && value < kEightDigits && scale > 0 && scale < 8) {
    const uint64_t digits = spread_digits(std::abs(static_cast<int32_t>(value)));
    const int zeros = std::countr_zero(digits | uint64_t{1} << (56 - 8 * scale)) / 8;
    out = write_sign(out, value < 0);
    store(out, (digits | kZeros) >> (8 * zeros));
    out += 8 - zeros - scale;
    *out = point;
    store(out + 1, (digits | kZeros) >> (64 - 8 * scale));
    return out + 1 + scale;
  }
  return write_scaled(write_sign(out, value < 0), value < 0 ? 0 - static_cast<UInt128>(value) : value, scale, point);
}

/// Writes `point` and 16 digits, less their last zeros; nothing if all are.
char* write_fraction(char* out, uint64_t fraction, char point) {
  const uint64_t front = spread_digits(fraction / kEightDigits);
  const uint64_t back = spread_digits(fraction % kEightDigits);
  *out = point;
  store(out + 1, front | kZeros);
  store(out + 9, back | kZeros);
  return out + (back != 0 ? 17 - std::countl_zero(back) / 8 : front != 0 ? 9 - std::countl_zero(front) / 8 : 0);
}

/// The fewest decimals that give a float back, as 16 or 17 digits of which the last may be zeros.
struct ShortestDigits {
  uint64_t digits;
  int decimals;
};

/// For 0.0001 up to 10^15, where exact arithmetic fits 128 bits. The float is scaled by a power of ten until its
/// neighbours lie 1 to 10 away. Then the one multiple of ten that rounds to it is shortest, or else the nearest
/// integer.
ShortestDigits shortest_digits(double size) {
  static constexpr auto kPowersOfFive = [] {
    std::array<uint64_t, 21> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 5;
    return powers;
  }();
  const auto bits = std::bit_cast<uint64_t>(size);
  const int halvings = 1075 - static_cast<int>(bits >> 52U);
  const int decimals = ((halvings * 315'653) >> 20) + 1;  // the factor is log10(2)
  const int shift = halvings - decimals;
  const uint64_t gap = kPowersOfFive[decimals];  // this and the rests count in units of 2^-shift
  const uint64_t one = uint64_t{1} << shift;
  const UInt128 scaled = UInt128{(bits & ((uint64_t{1} << 52U) - 1)) | uint64_t{1} << 52U} * gap;
  const auto whole = static_cast<uint64_t>(scaled >> (shift & 63));
  const uint64_t rest = static_cast<uint64_t>(scaled) & (one - 1);
  const uint64_t last = whole % 10;
  const uint64_t above_ten = last * one + rest;
  const auto up = static_cast<uint64_t>(2 * (10 * one - above_ten) < gap);
  const uint64_t by_ten = 0 - (static_cast<uint64_t>(2 * above_ten < gap) | up);
  const auto nearest = static_cast<uint64_t>(2 * rest + (whole & 1U) > one);
  return {whole + (((10 * up - last) & by_ten) | (nearest & ~by_ten)), decimals};
}

char* write_float(char* out, double value, char point) {
  const double size = std::abs(value);
  if (size >= 1e-4 && size < 1e15) {
    const auto [digits, decimals] = shortest_digits(size);
    const auto whole = static_cast<int64_t>(size);
    out = write_unsigned(write_sign(out, value < 0), whole);
    if (decimals <= 16)
      return write_fraction(out, (digits - whole * kSmallPowers[decimals]) * kSmallPowers[16 - decimals], point);
    store(out, kZeros);
    *out = point;
    out += decimals - 16;
    const auto first = static_cast<char>('0' + digits / kSmallPowers[16]);
    return std::max(write_fraction(out, digits % kSmallPowers[16], first), out + 1);
  }
  if (std::isnan(value)) return std::ranges::copy(std::string_view("NaN"), out).out;
  char* end = fmt::format_to(out, "{}", value);
  if (point != '.') std::replace(out, end, '.', point);
  return end;
}

/// Spells numbers of up to seven digits, as most are, in three loops that the compiler turns into vector instructions.
/// Each gets eight bytes of `out`, so that none waits for the one before it. False if one is longer.
template <class T>
bool format_short_numbers(const T* values, MaskView valid, std::string_view null, Pieces pieces, char* out) {
  constexpr size_t kBlock = 256;
  constexpr uint32_t kLimit = 10'000'000;
  for (size_t first = 0; first < pieces.size; first += kBlock) {
    const size_t count = std::min(kBlock, pieces.size - first);
    std::array<uint16_t, 2 * kBlock> fours;
    std::array<uint16_t, 4 * kBlock> twos;
    uint32_t too_long = 0;
    T signs = 0;
    for (size_t i = 0; i < count; ++i) {
      const T value = values[first + i];
      too_long |= static_cast<uint32_t>(value >= T{kLimit} || value <= -T{kLimit}) & valid[first + i];
      signs |= value;
      const auto low = static_cast<uint32_t>(value);
      const uint32_t size = value < 0 ? 0 - low : low;
      fours[2 * i] = size / 10'000;
      fours[2 * i + 1] = size % 10'000;
    }
    if (too_long != 0) return false;
    for (size_t i = 0; i < 2 * count; ++i) {
      twos[2 * i] = fours[i] / 100;
      twos[2 * i + 1] = fours[i] % 100;
    }
    char* __restrict words = out + 8 * first;
    for (size_t i = 0; i < 4 * count; ++i) store<uint16_t>(words + 2 * i, 0x3030 + twos[i] / 10 + twos[i] % 10 * 256);
    for (size_t i = 0; i < count; ++i) {
      const size_t zeros = std::countr_zero((load<uint64_t>(words + 8 * i) ^ kZeros) >> 8U | uint64_t{1} << 48U) / 8;
      pieces[first + i] = either(valid[first + i] != 0, {words + 8 * i + zeros + 1, 7 - zeros}, null);
    }
    for (size_t i = 0; signs < 0 && i < count; ++i) {
      const std::string_view digits = pieces[first + i];
      const size_t sign = static_cast<size_t>(values[first + i] < 0) & valid[first + i];
      words[8 * i + (7 - digits.size()) * sign] = '-';
      pieces[first + i] = {digits.data() - sign, digits.size() + sign};
    }
  }
  return true;
}

template <class T>
char* format_integers(const Column& column, size_t first, std::string_view null, Pieces pieces, char* out) {
  const T* values = values_of<T>(column).data() + first;
  const Mask valid = valid_mask(column, first, pieces.size);
  if (format_short_numbers(values, valid, null, pieces, out)) return out + 8 * pieces.size;
  for (size_t i = 0; i < pieces.size; ++i) {
    char* end = write_integer(out, valid[i] != 0 ? values[i] : 0);
    pieces[i] = either(valid[i] != 0, {std::exchange(out, end), end}, null);
  }
  return out;
}

/// Lists the rows that have a value first, which saves a branch that sparse columns would mispredict.
template <class Write>
char* format_each(const Column& column, size_t first, std::string_view null, Pieces pieces, char* out, Write write) {
  const auto spell = [&](size_t i) {
    const std::string_view text = write(out, first + i);
    out += text.size();  // also for a repeat, so that the end tells the size of all
    pieces[i] = text;
  };
  if (Validity(column).all()) {
    for (size_t i = 0; i < pieces.size; ++i) spell(i);
    return out;
  }
  for (size_t i = 0; i < pieces.size; ++i) pieces[i] = null;
  for (const Row i : rows_where(valid_mask(column, first, pieces.size))) spell(i);
  return out;
}

/// Spells what has a type of ours as that is spelt.
Column foreign_to_text(const Column& column, const Type& type, const TextStyle& style) {
  if (const std::optional<ClockKind> clock = type.clock()) return clocked_to_text(column, *clock, style.moment_format);
  const Type native = type.native();
  const Column ours = native == type ? nullptr : type.foreign->to_native(column);
  return ours ? to_text(ours, native, style) : type.foreign->to_text(column, style.point);
}

}  // namespace

size_t longest_text(const Type& type, const TextStyle& style) {
  if (type.is_moment()) return std::max<size_t>(32, style.moment_format.size() * kLongestCode);
  return type.kind == Kind::decimal ? 48 : 26;
}

char* format_values(const Column& column, const Type& type, const TextStyle& style, size_t first, std::string_view null,
                    Pieces pieces, char* scratch) {
  const auto each = [&]<class T>(T, auto write) {
    using Bits = std::conditional_t<std::is_floating_point_v<T>, uint64_t, T>;
    const T* values = values_of<T>(column).data();
    // The columns that an unpivot keeps repeat each value, which is then spelt once.
    return format_each(column, first, null, pieces, scratch,
                       [=, last = T{}, spelt = std::string_view()](char* out, size_t row) mutable {
                         if (spelt.empty() || std::bit_cast<Bits>(values[row]) != std::bit_cast<Bits>(last))
                           spelt = {out, write(out, last = values[row])};
                         return spelt;
                       });
  };
  const char point = style.point;
  const std::string_view format = style.moment_format;
  switch (type.kind) {
    case Kind::int32: return format_integers<int32_t>(column, first, null, pieces, scratch);
    case Kind::int64: return format_integers<int64_t>(column, first, null, pieces, scratch);
    case Kind::float64: return each(double{}, [=](char* out, double value) { return write_float(out, value, point); });
    case Kind::decimal:
      return each(Int128{}, [&](char* out, Int128 value) { return write_decimal(out, value, type.scale, point); });
    case Kind::date:
      return each(int32_t{}, [=](char* out, int32_t days) {
        int64_t micros = 0;
        const bool iso = format.empty() || __builtin_mul_overflow(days, kMicrosPerDay, &micros);
        return iso ? write_date(out, days) : write_moment(out, {micros}, format);
      });
    case Kind::timestamp:
      return each(int64_t{}, [=](char* out, int64_t micros) {
        return format.empty() ? write_timestamp(out, micros) : write_moment(out, {micros}, format);
      });
    default:
      return format_each(column, first, null, pieces, scratch,
                         [first, truths = bools_of(slice(column, first, pieces.size))](char* out, size_t row) {
                           std::memcpy(out, &"falsetrue"[5 * truths[row - first]], 5);
                           return std::string_view(out, 5 - truths[row - first]);
                         });
  }
}

Column to_text(const Column& column, const Type& type, const TextStyle& style) {
  if (type.is_text()) return column;
  ROWTURN_ASSERT(!is_pruned(column));
  if (has_no_values(column)) return make_nulls({}, length(column));
  if (type.kind == Kind::other) return foreign_to_text(column, type, style);
  constexpr size_t kTile = 1024;
  const size_t rows = length(column);
  const Validity valid(column);
  RawVector<std::string_view> pieces(std::min(rows, kTile));
  Bytes scratch(pieces.size() * longest_text(type, style));
  TextBuilder texts(rows);
  for (size_t first = 0; first < rows; first += kTile) {
    const size_t count = std::min(kTile, rows - first);
    format_values(column, type, style, first, {scratch.data(), scratch.data()}, {pieces.data(), 1, count},
                  scratch.data());
    for (size_t i = 0; i < count; ++i) texts.add_padded(pieces[i], valid[first + i]);
  }
  return std::move(texts).finish();
}

std::optional<std::string> text_at(const Column& column, const Type& type, size_t row) {
  if (has_no_values(column) || !Validity(column)[row]) return std::nullopt;
  if (type.is_text()) return std::string(text_of_row(column, row));
  const Column text = to_text(slice(column, row, 1), type);
  return std::string(Texts(text)[0]);
}

std::string show(const Column& column, const Type& type, size_t row) {
  const auto text = text_at(column, type, row);
  return text ? quote(*text) : "null";
}

std::string show_row(const Batch& batch, const Schema& schema, size_t row, size_t most) {
  std::string text;
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    if (has_no_values(batch.columns[i])) continue;
    if (most-- == 0) return text + ", ...";
    const Type& type = schema[i].type;
    const std::string value =
        type.is_text() ? show(batch.columns[i], type, row) : text_at(batch.columns[i], type, row).value_or("null");
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", schema[i].name, value);
  }
  return text;
}

}  // namespace rowturn
