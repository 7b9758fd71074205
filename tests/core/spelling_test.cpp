// The word-at-a-time kernels for numbers and dates, against the general code and the standard library.
#include <gmock/gmock.h>

#include <random>

#include "core/convert/convert.hpp"
#include "core/convert/format.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

constexpr size_t kValues = 20'000;

class Spelling : public testing::Test {
 protected:
  /// Of any length up to `digits`, and either sign.
  int64_t any_integer(size_t digits) {
    const auto size = static_cast<int64_t>(random() % kSmallPowers[1 + random() % digits]);
    return random() % 2 == 0 ? size : -size;
  }

  /// Each value is spelt as `expected` says, and that text gives the value back.
  template <class T, class Make, class Expected>
  void check_round_trip(const Type& type, Make make, Expected expected) {
    RawVector<T> values;
    Mask valid;
    while (values.size() < kValues) {
      values.push_back(!values.empty() && random() % 4 == 0 ? values.back() : static_cast<T>(make()));
      valid.push_back(random() % 5 == 0 ? 0 : 1);
    }
    const Column text = to_text(make_column(type, RawVector<T>(std::span<const T>(values)), valid), type);
    const Column back = widen(text, {}, type);
    const Texts texts(text);
    for (const Row row : rows_where(valid)) {
      ASSERT_EQ(texts[row], expected(values[row]));
      ASSERT_TRUE(values_of<T>(back)[row] == values[row]) << texts[row];
    }
    EXPECT_TRUE(std::ranges::equal(valid_mask(back), valid));
  }

  /// Damaged spellings of `model` give the same value or fault in a column as from `general`.
  template <class T, class General>
  void check_against(const TypeSpec& spec, const std::string& model, General general) {
    constexpr std::string_view kLetters = "0123456789.,-+ e:T/";
    TextBuilder builder;
    for (size_t row = 0; row < kValues; ++row) {
      std::string text = model.substr(0, random() % 2 == 0 ? model.size() : random() % model.size());
      for (size_t edits = random() % 3; edits > 0; --edits)
        text.replace(random() % (text.size() + 1), random() % 2, 1, kLetters[random() % kLetters.size()]);
      builder.add(text);
    }
    const Column column = std::move(builder).finish();
    const Texts texts(column);
    Faults faults;
    const Column parsed = convert(column, {}, spec, faults, "x");
    for (size_t row = 0; row < kValues; ++row) {
      T value{};
      const bool sound = general(texts[row], value) == nullptr;
      ASSERT_EQ(!faults.has(row), sound) << texts[row];
      ASSERT_TRUE(!sound || values_of<T>(parsed)[row] == value) << texts[row];
    }
  }

  std::mt19937_64 random{20};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

TEST_F(Spelling, Integers) {
  const auto usual = [](int64_t value) { return std::to_string(value); };
  check_round_trip<int64_t>({Kind::int64}, [&] { return any_integer(7); }, usual);
  check_round_trip<int64_t>({Kind::int64}, [&] { return random() % 50 == 0 ? INT64_MIN : any_integer(18); }, usual);
  check_round_trip<int32_t>({Kind::int32}, [&] { return random() % 500 == 0 ? INT32_MIN : any_integer(7); }, usual);
}

TEST_F(Spelling, Decimals) {
  for (const int scale : {1, 2, 7, 8, 12}) {
    check_round_trip<Int128>(
        Type::decimal(20, scale), [&] { return any_integer(18); },
        [&](Int128 value) {
          const int64_t size = std::abs(static_cast<int64_t>(value));
          return fmt::format("{}{}.{:0{}}", value < 0 ? "-" : "", size / kSmallPowers[scale],
                             size % kSmallPowers[scale], scale);
        });
  }
}

TEST_F(Spelling, Floats) {
  const auto shortest = [](double value) { return fmt::format("{}", value); };
  const auto power = [&] { return static_cast<double>(kSmallPowers[random() % 19]); };
  check_round_trip<double>({Kind::float64}, [&] { return static_cast<double>(any_integer(18)) / power(); }, shortest);
  check_round_trip<double>(
      {Kind::float64},
      [&] { return std::ldexp(static_cast<double>(any_integer(18)), static_cast<int>(random() % 120) - 80); },
      shortest);
  check_round_trip<double>(
      {Kind::float64}, [&] { return std::ldexp(1.0, static_cast<int>(random() % 70) - 16); }, shortest);
}

TEST_F(Spelling, DatesAndTimestamps) {
  const auto any_day = [&] { return days_of({0, 1, 1}) + static_cast<int64_t>(random() % 3'652'425); };
  const auto by_codes = [](int64_t micros, std::string_view format) {
    std::array<char, 128> buffer{};
    return std::string(buffer.data(), write_moment(buffer.data(), {micros}, format));
  };
  check_round_trip<int32_t>({Kind::date}, any_day, [&](int32_t days) { return by_codes(days * kMicrosPerDay, "%F"); });
  check_round_trip<int64_t>(
      {Kind::timestamp},
      [&] {
        const int64_t unit = kSmallPowers[random() % 8];
        return any_day() * kMicrosPerDay + static_cast<int64_t>(random() % kMicrosPerDay) / unit * unit;
      },
      [&](int64_t micros) {
        const std::string text = by_codes(micros, "%F %T.%f");
        return micros % kMicrosPerSecond == 0 ? text.substr(0, 19) : text.substr(0, text.find_last_not_of('0') + 1);
      });
}

TEST_F(Spelling, TheQuickReadersAcceptOnlyWhatTheGeneralOnesDo) {
  const std::vector<NumberFormat> all_marks{{},
                                            {.decimal = ','},
                                            {.point_may_group = true},
                                            {.thousands = "."},
                                            {.thousands = ","},
                                            {.point_may_group = true, .comma_may_divide = true},
                                            {.thousands = ",", .point_may_group = true, .comma_may_divide = true},
                                            {.thousands = " ", .point_may_group = true, .comma_may_divide = true}};
  for (const NumberFormat& marks : all_marks) {
    const Type decimal = Type::decimal(9, 3);
    check_against<int32_t>({{Kind::int32}, "", marks}, "-2147483648",
                           [&](auto text, int32_t& value) { return parse_integer(text, marks, value); });
    check_against<Int128>({decimal, "", marks}, "125.250",
                          [&](auto text, Int128& value) { return parse_decimal(text, marks, decimal, value); });
    const Type wide = Type::decimal(20, 3);
    check_against<Int128>({wide, "", marks}, "1234567890123456.25",
                          [&](auto text, Int128& value) { return parse_decimal(text, marks, wide, value); });
    check_against<double>({{Kind::float64}, "", marks}, "-12,3456789012345678",
                          [&](auto text, double& value) { return parse_float(text, marks, value); });
  }
  check_against<int32_t>({{Kind::date}}, "2024-02-29",
                         [](auto text, int32_t& days) { return parse_date(text, "", days); });
  check_against<int64_t>({{Kind::timestamp}}, "2023-12-31 23:59:59.123456",
                         [](auto text, int64_t& micros) { return parse_timestamp(text, "", micros); });
}

}  // namespace
}  // namespace rowturn
