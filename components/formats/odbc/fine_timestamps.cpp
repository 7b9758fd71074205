#include "components/formats/odbc/fine_timestamps.hpp"

#include "core/base/unicode.hpp"
#include "core/convert/convert.hpp"
#include "core/convert/format.hpp"

namespace rowturn {
namespace {

constexpr size_t kMicroDigits = 6;

/// Makes the seventh decimal of the seconds 0, and returns what it was.
char take_seventh_decimal(std::string& text) {
  const size_t point = text.find('.', text.find(':'));
  if (point == std::string::npos) return '0';
  const size_t seventh = point + 1 + kMicroDigits;
  if (seventh >= text.size() || !std::all_of(&text[point + 1], &text[seventh] + 1, is_digit)) return '0';
  return std::exchange(text[seventh], '0');
}

void append_seventh_decimal(std::string& text, char digit) {
  if (digit == '0') return;
  if (!text.contains('.')) text += '.';
  text.resize(text.find('.') + 1 + kMicroDigits, '0');
  text += digit;
}

}  // namespace

Column spell_fine_moments(const Column& texts, Faults& faults, std::string_view name) {
  const Texts given(texts);
  TextBuilder coarse(given.size());
  std::string sevenths;
  std::string text;
  for (size_t row = 0; row < given.size(); ++row) {
    text = given.valid[row] ? given[row] : "";
    sevenths += take_seventh_decimal(text);
    given.valid[row] ? coarse.add(text) : coarse.add_null();
  }

  const Type timestamp{Kind::timestamp};
  const Column spelt = to_text(convert(std::move(coarse).finish(), {}, {timestamp}, faults, name), timestamp);
  const Texts moments(spelt);
  TextBuilder fine(given.size());
  for (size_t row = 0; row < given.size(); ++row) {
    text = moments.valid[row] ? moments[row] : "";
    append_seventh_decimal(text, sevenths[row]);
    moments.valid[row] ? fine.add(text) : fine.add_null();
  }
  return std::move(fine).finish();
}

}  // namespace rowturn
