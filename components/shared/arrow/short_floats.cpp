#include "components/shared/arrow/short_floats.hpp"

#include <arrow/util/float16.h>

#include <charconv>
#include <cmath>

namespace rowturn {
namespace {

/// `value` written by `to_chars` with these options, and read back.
template <class... Options>
double read_back(float value, Options... options) {
  std::array<char, 32> text;
  double read = 0;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), value, options...).ptr, read);
  return read;
}

bool has_fraction(float value) { return std::isfinite(value) && value != std::trunc(value); }

double shown_single(float value) {
  constexpr float kAllWholeNumbers = 1 << 24;
  if (!has_fraction(value)) return std::abs(value) > kAllWholeNumbers ? read_back(value) : value;
  // No two decimals of six digits give one float, so one that gives this float is the shortest.
  const double size = std::abs(value);
  double scale = 1;
  for (int decimals = 0; decimals < 12 && size * scale < 1e5; ++decimals) scale *= 10;
  const double rounded = std::nearbyint(value * scale) / scale;
  return static_cast<float>(rounded) == value ? rounded : read_back(value);
}

double shown_half(uint16_t bits) {
  const float value = arrow::util::Float16::FromBits(bits).ToFloat();
  if (!has_fraction(value)) return value;
  for (int digits = 1; digits <= 5; ++digits) {
    const double rounded = read_back(value, std::chars_format::general, digits);
    if (arrow::util::Float16::FromDouble(rounded).bits() == bits) return rounded;
  }
  return value;
}

}  // namespace

Column widen_as_shown(const Column& floats) {
  RawVector<double> wide(length(floats));
  if (value_width(floats) == sizeof(float)) {
    std::ranges::transform(values_of<float>(floats), wide.begin(), shown_single);
  } else {
    std::ranges::transform(values_of<uint16_t>(floats), wide.begin(), shown_half);
  }
  return make_values(std::move(wide), has_nulls(floats) ? valid_mask(floats) : Mask());
}

}  // namespace rowturn
