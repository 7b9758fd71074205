#include <simdutf.h>

#include "components/shared/expression/functions.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

using Text = std::string_view;
constexpr const char* kNegative = "a count cannot be negative";
constexpr size_t kLongestResult = size_t{64} << 20U;

Text without_first(Text text, size_t characters) { return text.substr(first_characters(text, characters).size()); }
Text trim_left(Text text) { return text.substr(std::min(text.find_first_not_of(' '), text.size())); }
Text trim_right(Text text) { return text.substr(0, text.find_last_not_of(' ') + 1); }

Text in_case(Call& call, Text text, bool upper) {
  call.buffer.clear();
  append_in_case(text, upper, call.buffer);
  return call.buffer;
}

/// Takes the next token off `text`; it is empty if there is none.
Text next_token(Text& text, Text delimiters) {
  const auto skip = [&](bool separating) {
    while (!text.empty() && (delimiters.find(first_characters(text, 1)) != Text::npos) == separating)
      text = without_first(text, 1);
  };
  skip(true);
  const Text start = text;
  skip(false);
  return start.substr(0, start.size() - text.size());
}

Text reverse(Call& call, Text text) {
  call.buffer.resize(text.size());
  for (auto end = call.buffer.end(); !text.empty(); text = without_first(text, 1)) {
    end = std::ranges::copy_backward(first_characters(text, 1), end).out;
  }
  return call.buffer;
}

Text replace(Call& call, Text text, Text old_part, Text new_part) {
  if (old_part.empty()) return call.fail("the text to replace is empty");
  call.buffer.clear();
  for (size_t at = 0; (at = text.find(old_part)) != Text::npos; text.remove_prefix(at + old_part.size())) {
    if (call.buffer.append(text.substr(0, at)).append(new_part).size() > kLongestResult) return call.overflow();
    call.need_room(call.buffer.size());
  }
  return call.buffer.append(text);
}

Text replicate(Call& call, Text text, int64_t count) {
  if (count < 0) return call.fail(kNegative);
  if (text.empty()) return text;
  if (std::cmp_greater(count, kLongestResult / text.size())) return call.overflow();
  const size_t size = text.size() * count;
  call.need_room(size);
  call.buffer.reserve(size);
  call.buffer = text;
  while (call.buffer.size() < size) call.buffer.append(call.buffer, 0, size - call.buffer.size());
  call.buffer.resize(size);
  return call.buffer;
}

int64_t find_string(Call& call, Text text, Text part, int64_t occurrence) {
  if (occurrence < 1) return call.fail("occurrences count from 1");
  size_t at = part.empty() ? Text::npos : text.find(part);
  while (at != Text::npos && --occurrence > 0) at = text.find(part, at + 1);
  return at == Text::npos ? 0 : static_cast<int64_t>(count_characters(text.substr(0, at))) + 1;
}

Term count_tokens(const Terms& arguments, const Run& /*run*/) {
  const Term count = lift(arguments, [](Call&, Text text, Text delimiters) {
    int64_t tokens = 0;
    while (!next_token(text, delimiters).empty()) ++tokens;
    return tokens;
  });
  const Type whole{Kind::int64};
  return choose(is_null(arguments[0]), Term::constant(make_column(whole, RawVector<int64_t>(1, 0)), whole), count);
}

}  // namespace

Functions text_functions() {
  return {
      {"LEN", simply([](Call&, Text text) { return static_cast<int64_t>(count_characters(text)); })},
      {"UPPER", simply([](Call& call, Text text) { return in_case(call, text, true); })},
      {"LOWER", simply([](Call& call, Text text) { return in_case(call, text, false); })},
      {"REVERSE", simply([](Call& call, Text text) { return reverse(call, text); })},
      {"TRIM", simply([](Call&, Text text) { return without_outer_spaces(text); })},
      {"LTRIM", simply([](Call&, Text text) { return trim_left(text); })},
      {"RTRIM", simply([](Call&, Text text) { return trim_right(text); })},
      {"HEX", simply([](Call& call, int64_t value) -> Text {
         return call.buffer = fmt::format("{:X}", static_cast<uint64_t>(value));
       })},
      {"CODEPOINT", simply([](Call& call, Text text) -> int64_t {
         char32_t point = 0;
         const Text first = first_characters(text, 1);
         return simdutf::convert_utf8_to_utf32(first.data(), first.size(), &point) == 0 ? call.give_null()
                                                                                        : int64_t{point};
       })},
      {"LEFT", simply([](Call& call, Text text, int64_t count) -> Text {
         return count < 0 ? call.fail(kNegative) : first_characters(text, count);
       })},
      {"RIGHT", simply([](Call& call, Text text, int64_t count) -> Text {
         const size_t size = count_characters(text);
         return count < 0 ? call.fail(kNegative) : without_first(text, size - std::min<size_t>(size, count));
       })},
      {"SUBSTRING", simply([](Call& call, Text text, int64_t position, int64_t count) -> Text {
         if (position < 1) return call.fail("positions count from 1");
         return count < 0 ? call.fail(kNegative) : first_characters(without_first(text, position - 1), count);
       })},
      {"REPLICATE", simply([](Call& call, Text text, int64_t count) { return replicate(call, text, count); })},
      {"REPLACE", simply([](Call& call, Text text, Text from, Text to) { return replace(call, text, from, to); })},
      {"FINDSTRING",
       simply([](Call& call, Text text, Text part, int64_t nth) { return find_string(call, text, part, nth); })},
      {"TOKEN", simply([](Call& call, Text text, Text delimiters, int64_t nth) -> Text {
         if (nth < 1) return call.fail("tokens count from 1");
         while (--nth > 0 && !text.empty()) next_token(text, delimiters);
         return next_token(text, delimiters);
       })},
      {"TOKENCOUNT", count_tokens},
  };
}

}  // namespace rowturn
