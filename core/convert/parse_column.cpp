// From the texts of a column to its values.

#include <fast_float/fast_float.h>

#include <ranges>

#include "core/base/unicode.hpp"
#include "core/convert/convert.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

const Flaw kTooLong{Code::truncation, "it is too long"};

uint32_t four_non_digits(uint32_t digits) { return (digits | (digits + 0x06060606)) & 0xF0F0F0F0; }

uint32_t gather_four_digits(uint32_t digits) { return ((((digits * 2561) >> 8U) & 0x00FF00FF) * 6553601) >> 16U; }

/// Reads the integers of up to eight characters, as most are, in a loop that the compiler turns into vector
/// instructions. Returns the rows that hold anything else. A text below `least_size`, which is 0 or 1, is made null.
template <class T>
Rows parse_short_integers(const Spans& all_texts, uint32_t least_size, T* __restrict out, uint8_t* __restrict valid) {
  constexpr size_t kBlock = 256;
  constexpr int32_t kDeclined = INT32_MIN;
  const Spans texts = all_texts;
  Rows others(texts.size);
  Row* next = others.data();
  for (size_t first = 0; first < texts.size; first += kBlock) {
    const size_t count = std::min(kBlock, texts.size - first);
    std::array<uint64_t, kBlock> words;
    std::array<uint32_t, kBlock> sizes;
    for (size_t i = 0; i < count; ++i) {
      const std::string_view text = texts[first + i];
      sizes[i] = text.size();
      words[i] = load<uint64_t>(text.data());
    }
    std::array<uint32_t, kBlock> fronts;
    std::array<uint32_t, kBlock> backs;
    for (size_t i = 0; i < count; ++i) {
      const uint64_t minus = (words[i] & 0xFFU) == '-' ? uint64_t{'-' ^ '0'} : 0;
      const uint64_t digits = (words[i] ^ kZeros ^ minus) << ((64 - 8 * uint64_t{sizes[i]}) % 64);
      fronts[i] = static_cast<uint32_t>(digits);
      backs[i] = static_cast<uint32_t>(digits >> 32U);
    }
    uint32_t any_declined = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint32_t negative = (static_cast<uint32_t>(words[i]) & 0xFFU) == '-' ? 1 : 0;
      const uint32_t present = sizes[i] >= least_size ? ~0U : 0;
      const uint32_t flaws = present & (four_non_digits(fronts[i]) | four_non_digits(backs[i]) | (sizes[i] - 1) >> 3U |
                                        (sizes[i] - 1 - negative) >> 3U);
      const uint32_t size = present & (gather_four_digits(fronts[i]) * 10'000 + gather_four_digits(backs[i]));
      valid[first + i] &= present;
      out[first + i] = flaws != 0 ? kDeclined : static_cast<int32_t>((size ^ (0 - negative)) + negative);
      any_declined |= flaws;
    }
    for (size_t row = first; any_declined != 0 && row < first + count; ++row) {
      *next = static_cast<Row>(row);
      next += out[row] == kDeclined ? 1 : 0;
    }
  }
  others.resize(next - others.data());
  return others;
}

/// Parses the texts of one column.
class ColumnParser {
 public:
  ColumnParser(const Spans& texts, Mask valid, const TypeSpec& to, Faults& faults, std::string_view name)
      : texts_(texts), valid_(std::move(valid)), to_(to), faults_(faults), name_(name) {
    valid_.resize(texts.size, 1);
    for (const std::string& null : to.nulls) {
      if (!null.empty()) mark_nulls(null);
    }
    least_size_ = std::ranges::count(to.nulls, "") > 0 ? 1 : 0;
  }

  Column parse() {
    const TypeSpec& to = to_;
    switch (to.type.kind) {
      case Kind::int32: return integers<int32_t>();
      case Kind::int64: return integers<int64_t>();
      case Kind::float64: return floats();
      case Kind::decimal: return decimals();
      case Kind::date:
        return column<int32_t>(
            [iso = to.format.empty()](std::string_view text, int32_t& days) {
              return iso && text.size() == 10 && parse_iso_date(text.data(), days);
            },
            [&](std::string_view text, int32_t& days) { return parse_date(text, to.format, days); });
      case Kind::timestamp:
        return column<int64_t>(
            [iso = to.format.empty()](std::string_view text, int64_t& micros) {
              return iso && parse_iso_timestamp(text, micros);
            },
            [&](std::string_view text, int64_t& micros) { return parse_timestamp(text, to.format, micros); });
      case Kind::boolean: {
        const RawVector<bool> truths = values<bool>(
            [](std::string_view text, bool& truth) {
              const uint64_t word = head_of<1>(text)[0] | uint64_t{text.size()} << 56U;
              truth = word == load<uint64_t>("true\0\0\0\4");
              return text.size() < 8 && (int{truth} | int{word == load<uint64_t>("false\0\0\5")}) != 0;
            },
            parse_bool);
        return make_bools({reinterpret_cast<const uint8_t*>(truths.data()), truths.size()}, valid_);
      }
      default: return to.type.size > 0 ? texts<true>() : texts<false>();
    }
  }

 private:
  void mark_nulls(std::string_view null) {
    const Spans texts = texts_;
    uint8_t* valid = valid_.data();
    const uint64_t head = head_of<1>(view(Bytes(std::span(null))))[0];
    for (size_t row = 0; row < texts.size; ++row) {
      const std::string_view text = texts[row];
      const bool alike = ((head_of<1>(text)[0] ^ head) | (text.size() ^ null.size())) == 0;
      valid[row] &= static_cast<uint8_t>(!(null.size() <= sizeof(head) ? alike : text == null));
    }
  }

  [[gnu::cold]] void report(size_t row, const Flaw& flaw) {
    valid_[row] = flaw.code == Code::truncation;
    // Outer spaces mean nothing around a number or a date, and so nothing around its null.
    if (flaw.code == Code::conversion && std::ranges::count(to_.nulls, trim(texts_[row])) > 0) return;
    faults_.add(row, flaw.code, name_, [&] {
      return diagnose("cannot convert {} to {}: {}", quote(texts_[row]), to_.type.name(), flaw.reason);
    });
  }

  void note_first(MarkSighting::Shows shows, bool (*test)(std::string_view), const auto& rows) {
    const auto found = std::ranges::find_if(rows, [&](size_t row) { return valid_[row] != 0 && test(texts_[row]); });
    if (found != rows.end())
      faults_.sightings.push_back({static_cast<Row>(*found), shows, std::string(name_), std::string(texts_[*found])});
  }

  /// Only a number with three decimals, or one of the `declined`, can say anything about the column's marks.
  void note_marks(std::span<const Row> declined) {
    using enum MarkSighting::Shows;
    note_first(decimal_comma, shows_decimal_comma, declined);
    if ((decimals_seen_ >> 3U & 1U) == 0) return note_first(either, reads_both_ways, declined);
    note_first(either, reads_both_ways, std::views::iota(size_t{0}, texts_.size));
  }

  /// `quick` reads the usual spelling or declines. The loop calls nothing else, and `parse` then takes what is left.
  template <class T, class Quick, class Parse, class Listed>
  [[gnu::noinline]] RawVector<T> values(Quick quick, Parse parse, RawVector<T> parsed, const Listed& rows) {
    const Spans texts = texts_;
    const size_t least_size = least_size_;
    uint8_t* __restrict valid = valid_.data();
    Rows declined(rows.size());
    T* __restrict out = parsed.data();
    Row* __restrict next = declined.data();
    for (const size_t row : rows) {
      const std::string_view text = texts[row];
      T value{};
      const bool present = valid[row] != 0 && text.size() >= least_size;
      if (present && !quick(text, value)) [[unlikely]] {
        *next++ = static_cast<Row>(row);
      }
      out[row] = value;
      valid[row] = present;
    }
    if (to_.type.is_number() && to_.marks.assumes_point()) note_marks({declined.data(), next});
    for (const Row row : std::span(declined.data(), next)) {
      if (const Flaw* flaw = parse(texts[row], parsed[row] = T{})) report(row, *flaw);
    }
    return parsed;
  }

  template <class T, class Quick, class Parse>
  RawVector<T> values(Quick quick, Parse parse) {
    return values(quick, parse, RawVector<T>(texts_.size), std::views::iota(size_t{0}, texts_.size));
  }

  template <class T, class Quick, class Parse>
  Column column(Quick quick, Parse parse) {
    RawVector<T> parsed = values<T>(quick, parse);
    return make_column(to_.type, std::move(parsed), valid_);
  }

  template <class T>
  Column integers() {
    const auto quick = [](std::string_view text, T& value) {
      int64_t wide = 0;
      const bool plain = parse_short_integer(text, wide);
      value = static_cast<T>(wide);
      return plain && value == wide;
    };
    const auto parse = [&](std::string_view text, T& value) { return parse_integer(text, to_.marks, value); };
    if (texts_.size == 0 || texts_[0].size() > 8) return column<T>(quick, parse);
    RawVector<T> parsed(texts_.size);
    const Rows others = parse_short_integers(texts_, least_size_, parsed.data(), valid_.data());
    parsed = values(quick, parse, std::move(parsed), others);
    return make_column(to_.type, std::move(parsed), valid_);
  }

  Column floats() {
    const auto quick = [this, reader = ShortNumbers(to_.marks)](std::string_view text, double& value) {
      ShortNumber number;
      if (!reader.read(text, number)) return false;
      decimals_seen_ |= 1U << number.decimals;
      double size = 0;
      fast_float::to_float(false,
                           fast_float::compute_float<fast_float::binary_format<double>>(
                               -static_cast<int64_t>(number.decimals), number.digits),
                           size);
      value = std::bit_cast<double>(std::bit_cast<uint64_t>(size) | uint64_t{number.negative} << 63U);
      return true;
    };
    return column<double>(quick,
                          [&](std::string_view text, double& value) { return parse_float(text, to_.marks, value); });
  }

  Column decimals() {
    const auto scale = static_cast<size_t>(to_.type.scale);
    const auto quick = [this, reader = ShortNumbers(to_.marks), scale, most = to_.type.size - scale](
                           std::string_view text, Int128& value) {
      ShortNumber number;
      if (!reader.read(text, number) || scale - number.decimals >= kSmallPowers.size() || number.whole_digits > most)
        return false;
      decimals_seen_ |= 1U << number.decimals;
      const int64_t sign = number.negative ? -1 : 1;
      value = Int128{sign * static_cast<int64_t>(number.digits)} * kSmallPowers[scale - number.decimals];
      return true;
    };
    return column<Int128>(
        quick, [&](std::string_view text, Int128& value) { return parse_decimal(text, to_.marks, to_.type, value); });
  }

  template <bool kLimited>
  [[gnu::noinline]] Column texts() {
    const Spans texts = texts_;
    const uint8_t* valid = valid_.data();
    RawVector<int32_t> offsets(texts.size + 1);
    int32_t* ends = offsets.data() + 1;
    offsets[0] = 0;
    Bytes bytes(expected_bytes());
    size_t used = 0;
    // The inner loop calls nothing, so that all it needs stays in registers.
    for (size_t row = 0; row < texts.size;) {
      char* const start = bytes.data();
      for (const size_t room = bytes.size(); row < texts.size; ++row) {
        const std::string_view text = texts[row];
        size_t size = text.size() & (0 - size_t{valid[row]});
        if constexpr (kLimited) {
          const size_t whole = std::exchange(size, first_characters({text.data(), size}, to_.type.size).size());
          if (size < whole && used + size <= room) report(row, kTooLong);
        }
        if (used + size > room) break;
        copy_padded(start + used, text.data(), size);
        ends[row] = static_cast<int32_t>(used += size);
      }
      bytes.resize(row < texts.size ? 2 * (used + texts[row].size()) : used);
    }
    if (least_size_ > 0)
      std::transform(offsets.begin(), offsets.end() - 1, offsets.begin() + 1, valid_.begin(), std::not_equal_to());
    return make_texts(std::move(offsets), std::move(bytes), valid_);
  }

  /// A little over the bytes of all texts, judging by a sample.
  size_t expected_bytes() const {
    const size_t step = texts_.size / 61 + 1;
    size_t sampled = 0;
    for (size_t row = 0; row < texts_.size; row += step) sampled += std::min(texts_[row].size(), size_t{1} << 16U);
    return sampled * step + (step > 1 ? sampled * step / 4 : 0);
  }

  Spans texts_;
  Mask valid_;
  size_t least_size_;           ///< 1 if an empty text is null
  unsigned decimals_seen_ = 0;  ///< a bit for each count of decimals that a quick reading met
  const TypeSpec& to_;
  Faults& faults_;
  std::string_view name_;
};

}  // namespace

Column parse_column(const Spans& texts, Mask valid, const TypeSpec& to, Faults& faults, std::string_view name) {
  return ColumnParser(texts, std::move(valid), to, faults, name).parse();
}

}  // namespace rowturn
