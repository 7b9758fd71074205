// Finds separators 64 bytes at a time, as bit masks. Highway compiles this file once for each instruction set.

#include "components/shared/text/scanner.hpp"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "components/shared/text/scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rowturn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<uint8_t, 64>;
constexpr size_t kWord = 64;

/// A bit for each of the 64 bytes at `text` that passes `test`.
template <class Test>
HWY_INLINE uint64_t bits_where(const char* text, Test test) {
  const Tag tag;
  uint64_t bits = 0;
  for (size_t at = 0; at < kWord; at += hn::Lanes(tag)) {
    bits |= hn::BitsFromMask(tag, test(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(text) + at))) << at;
  }
  return bits;
}

HWY_INLINE uint64_t bits_equal(const char* text, char byte) {
  return bits_where(text, [byte](auto bytes) HWY_ATTR { return hn::Eq(bytes, hn::Set(Tag(), byte)); });
}

HWY_INLINE uint64_t below(size_t count) { return count >= kWord ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
HWY_INLINE size_t lowest(uint64_t bits) { return bits == 0 ? kWord : hwy::Num0BitsBelowLS1Bit_Nonzero64(bits); }

/// Each bit becomes the parity of the bits up to it: a carry-less product with all ones.
HWY_INLINE uint64_t running_parity(uint64_t bits) {
  const hn::Full128<uint64_t> pair;
  return hn::GetLane(hn::CLMulLower(hn::Set(pair, bits), hn::Set(pair, ~uint64_t{0})));
}

/// Writes many at a time without testing, which is cheaper than a branch for each. Returns the end.
HWY_INLINE Row* write_positions(uint64_t bits, size_t base, Row* out) {
  Row* end = out + hwy::PopCount(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // Only these instruction sets compress bytes in one step.
  const hn::ScalableTag<Row> wide;
  auto places = hn::Compress(hn::Iota(Tag(), 0), hn::LoadMaskBits(Tag(), reinterpret_cast<const uint8_t*>(&bits)));
  do {
    const auto sixteen = hn::ResizeBitCast(hn::Rebind<uint8_t, decltype(wide)>(), places);
    hn::StoreU(hn::Add(hn::PromoteTo(wide, sixteen), hn::Set(wide, static_cast<Row>(base))), wide, out);
    places = hn::SlideDownBlocks<1>(Tag(), places);
  } while ((out += hn::Lanes(wide)) < end);
#else
  do {
#pragma GCC unroll 12
    for (int i = 0; i < 12; ++i, bits &= bits - 1) *out++ = static_cast<Row>(base + std::countr_zero(bits));
  } while (out < end);
#endif
  return end;
}

template <bool kIndex>
class Scanner {
 public:
  Scanner(std::string_view text, const Dialect& dialect, bool complete, size_t enough, Structure& found)
      : text_(text), dialect_(dialect), complete_(complete), enough_(std::min(enough, text.size())), found_(found) {}

  void run() {
    if constexpr (kIndex) {
      found_.separators.reserve(enough_ / 4);
      found_.separators.push_back(-1);
    }
    while (found_.size < enough_) {
      const Stop stop = scan_records();
      drop_unfinished_record();
      if (stop == Stop::starved || (stop == Stop::broken && !take_broken_line())) return;
    }
  }

 private:
  enum class Stop : uint8_t { at_record, starved, broken };

  /// One word of the text, with the state that quotes carry into it.
  struct Word {
    size_t at;
    uint64_t inside = 0;        ///< bytes within quotes; between words, all ones or none
    uint64_t may_open = 1;      ///< whether a quote in the first byte would open
    uint64_t escaped = 0;       ///< bytes that follow an escape
    uint64_t escaped_next = 0;  ///< those of the next word
  };

  /// Scans from the start of a record until the text ends or something needs a fresh start.
  HWY_INLINE Stop scan_records() {
    Extent whole = found_;
    const auto stop = [&](Stop why) HWY_ATTR {
      static_cast<Extent&>(found_) = whole;
      return why;
    };
    const Dialect dialect = dialect_;
    const size_t size = text_.size();
    const size_t doomed = doomed_;
    const size_t enough = enough_;
    size_t lines = whole.lines;
    Word word{whole.size};
    bool quoting = false;
    for (; word.at < size; word.at += kWord) {
      const char* bytes = text_.data() + word.at;
      const uint64_t present = below(size - word.at);
      const bool after_escaped = word.escaped >> 63U != 0;
      if (HWY_UNLIKELY(dialect.escape != 0)) follow_escapes(word, bits_equal(bytes, dialect.escape) & present);
      const uint64_t quotes = dialect.quote == 0 ? 0 : bits_equal(bytes, dialect.quote) & present & ~word.escaped;
      const uint64_t returns = bits_equal(bytes, '\r') & present;
      uint64_t ends = bits_equal(bytes, '\n') & present;
      if (returns != 0) ends |= lone_returns(returns, ends, word.at);
      // Once there are quotes, following them in every word costs less than guessing which words have one.
      quoting = quoting || quotes != 0;
      const uint64_t delimiters =
          (kIndex || quoting) && dialect.delimiter != 0 ? bits_equal(bytes, dialect.delimiter) & present : 0;

      size_t broken_at = kWord;
      uint64_t quoted = 0;
      if (quoting) {
        found_.has_quotes = true;
        if (word.at > 0) word.may_open |= uint64_t{is_separator(bytes[-1])} & uint64_t{!after_escaped};
        quoted = follow_quotes(word, quotes, (delimiters | ends | returns) & ~word.escaped, broken_at);
      } else {
        word.may_open = 0;
      }
      const uint64_t inside = quoted | word.escaped;
      uint64_t taken = below(broken_at);
      bool restart = false;
      if (HWY_UNLIKELY(word.at + kWord > whole.size + dialect.max_record || whole.size < doomed)) {
        // Near a limit, records are taken one by one.
        const size_t end = std::min(lowest(ends & ~inside & taken), size - word.at);
        if (word.at + end > whole.size + dialect.max_record) return stop(Stop::broken);
        const size_t quoted_end = lowest(ends & quoted);
        if (quoted_end < end && word.at + quoted_end < doomed) return stop(Stop::broken);
        restart = (ends & ~inside & taken) != 0;
        taken &= below(end + 1);
      }

      if constexpr (kIndex) {
        append_positions((delimiters | ends) & ~inside & taken, word.at, found_.separators);
        if (((ends & inside & taken) | found_.inner_line_ends.size()) != 0)
          append_positions(ends & inside & taken, word.at, found_.inner_line_ends);
      }
      if (const uint64_t record_ends = ends & ~inside & taken; record_ends != 0) {
        const size_t after = kWord - hwy::Num0BitsAboveMS1Bit_Nonzero64(record_ends);
        whole = {word.at + after, lines + hwy::PopCount(ends << (kWord - after)),
                 whole.records + hwy::PopCount(record_ends)};
      }
      lines += hwy::PopCount(ends);
      if (HWY_UNLIKELY(restart || whole.size >= enough)) return stop(Stop::at_record);
      if (HWY_UNLIKELY(broken_at < kWord)) {
        doomed_ = word.at + broken_at;
        return stop(Stop::broken);
      }
    }
    const bool ends_escaped = dialect.escape != 0 && whole.size < size;
    if (!complete_ || (word.inside == 0 && !ends_escaped)) return stop(Stop::starved);
    doomed_ = size;
    return stop(Stop::broken);
  }

  /// An escape makes the next byte literal, or both bytes of a CRLF.
  HWY_INLINE void follow_escapes(Word& word, uint64_t escapes) const {
    word.escaped = std::exchange(word.escaped_next, 0);
    for (; (escapes &= ~word.escaped) != 0; escapes &= escapes - 1) {
      const size_t next = lowest(escapes) + 1;
      const UInt128 literal = UInt128{text_.substr(word.at + next).starts_with("\r\n") ? 3U : 1U} << next;
      word.escaped |= static_cast<uint64_t>(literal);
      word.escaped_next |= static_cast<uint64_t>(literal >> 64U);
    }
  }

  /// The CRs that end a line by themselves. One in the last byte waits for the next, unless nothing follows.
  HWY_INLINE uint64_t lone_returns(uint64_t returns, uint64_t feeds, size_t at) {
    found_.has_returns = true;
    const size_t left = text_.size() - at;
    const uint64_t before_feed = feeds >> 1U | (left > kWord && text_[at + kWord] == '\n' ? uint64_t{1} << 63U : 0);
    return returns & ~before_feed & below(complete_ ? left : left - 1);
  }

  /// The bytes within quotes. Counting quotes is right once each stray one, as in `5" disk`, has been taken out.
  HWY_INLINE uint64_t follow_quotes(Word& word, uint64_t quotes, uint64_t separators, size_t& broken_at) const {
    const size_t left = text_.size() - word.at;
    const char next = left <= kWord ? '\n' : text_[word.at + kWord];
    const bool quote_next = next == dialect_.quote;
    const bool ends_next = (int{is_separator(next)} | int{quote_next}) != 0;
    uint64_t may_close = (separators | quotes | ~below(left)) >> 1U | uint64_t{ends_next} << 63U;
    uint64_t may_open = separators << 1U | word.may_open;
    while (true) {
      const uint64_t inside = running_parity(quotes) ^ word.inside;
      const uint64_t closing = quotes & ~inside;
      const uint64_t odd = (quotes & inside & ~(may_open | closing << 1U)) | (closing & ~may_close);
      if (HWY_LIKELY(odd == 0)) {
        if constexpr (kIndex) {
          found_.has_doubled_quotes |= (closing & (quotes >> 1U | uint64_t{quote_next} << 63U)) != 0;
        }
        word.inside = 0 - (inside >> 63U);
        word.may_open = closing >> 63U;
        return inside;
      }
      const uint64_t first = odd & (0 - odd);
      const bool closes = (closing & first) != 0;
      if (dialect_.trim && only_spaces_beside(word.at + lowest(odd), closes ? 1 : -1)) {
        (closes ? may_close : may_open) |= first;
      } else if (closes) {
        broken_at = lowest(odd);
        found_.has_doubled_quotes = true;
        return inside;
      } else {
        quotes ^= first;
      }
    }
  }

  bool is_separator(char byte) const {
    return (int{byte == dialect_.delimiter} | int{byte == '\n'} | int{byte == '\r'}) != 0;
  }

  bool only_spaces_beside(size_t quote, int direction) const {
    size_t at = quote + direction;
    while (at < text_.size() && text_[at] == ' ' && dialect_.delimiter != ' ') at += direction;
    return at >= text_.size() || is_separator(text_[at]);
  }

  static HWY_INLINE void append_positions(uint64_t bits, size_t base, Rows& positions) {
    const size_t before = positions.size();
    positions.reserve(before + kWord + 16);
    positions.resize(write_positions(bits, base, positions.data() + before) - positions.data());
  }

  void drop_unfinished_record() {
    for (Rows* positions : {&found_.separators, &found_.inner_line_ends}) {
      size_t kept = positions->size();
      while (kept > 0 && (*positions)[kept - 1] >= static_cast<Row>(found_.size)) --kept;
      if (kept < positions->size()) positions->resize(kept);
    }
  }

  bool take_broken_line() {
    const std::string_view rest = text_.substr(found_.size);
    const std::string_view line = first_line(rest, complete_);
    found_.overlong = (line.empty() ? rest.size() : line.size()) - 1 > dialect_.max_record;
    if (line.empty() || found_.overlong) return false;
    static_cast<Extent&>(found_) = {found_.size + line.size(), found_.lines + 1, found_.records + 1};
    if constexpr (kIndex) {
      found_.separators.push_back(static_cast<Row>(found_.size - 1));
      found_.broken_line_ends.push_back(static_cast<Row>(found_.size - 1));
    }
    return true;
  }

  std::string_view text_;
  Dialect dialect_;
  bool complete_;
  size_t enough_;
  Structure& found_;
  /// Where the last unclosed quote failed. Any line that ends before it, within quotes, would fail there too.
  size_t doomed_ = 0;
};

}  // namespace

void skim_text(std::string_view text, const Dialect& dialect, bool complete, Structure& found) {
  Scanner<false>(text, dialect, complete, SIZE_MAX, found).run();
}

void scan_text(std::string_view text, const Dialect& dialect, bool complete, size_t enough, Structure& found) {
  Scanner<true>(text, dialect, complete, enough, found).run();
}

HWY_INLINE uint8_t specials_in(std::string_view text, char first, char second) {
  std::array<uint64_t, 4> found{};
  for (size_t at = 0; at < text.size(); at += kWord) {
    const char* bytes = text.data() + at;
    const uint64_t present = below(text.size() - at);
    found[0] |= present & bits_equal(bytes, first);
    found[1] |= present & bits_equal(bytes, second);
    found[2] |= present & (bits_equal(bytes, '\n') | bits_equal(bytes, '\r'));
    found[3] |= present & bits_where(bytes, [](auto some) HWY_ATTR { return hn::Lt(some, hn::Set(Tag(), ' ')); });
  }
  return (found[0] != 0 ? Specials::kFirst : 0) | (found[1] != 0 ? Specials::kSecond : 0) |
         (found[2] != 0 ? Specials::kLineEnd : 0) | (found[3] != 0 ? Specials::kControl : 0);
}

void specials_in_each(Pieces pieces, char first, char second, uint8_t* found) {
  for (size_t i = 0; i < pieces.size; ++i) found[i] = specials_in(pieces[i], first, second);
}

}  // namespace rowturn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rowturn {

HWY_EXPORT(skim_text);
HWY_EXPORT(scan_text);
HWY_EXPORT(specials_in_each);

Extent skim(std::string_view text, const Dialect& dialect, bool complete) {
  Structure found;
  HWY_DYNAMIC_DISPATCH(skim_text)(text, dialect, complete, found);
  return static_cast<const Extent&>(found);
}

Structure scan(std::string_view text, const Dialect& dialect, bool complete, size_t enough) {
  Structure found;
  HWY_DYNAMIC_DISPATCH(scan_text)(text, dialect, complete, enough, found);
  return found;
}

void Structure::append(const Structure& more) {
  if (more.size == 0) return;
  separators.resize(separators.size() - 1);  // the other's first is our last
  for (const auto list : {&Structure::separators, &Structure::inner_line_ends, &Structure::broken_line_ends}) {
    Rows& positions = this->*list;
    positions.resize(positions.size() + (more.*list).size());
    std::ranges::transform(more.*list, positions.end() - (more.*list).size(),
                           [shift = static_cast<Row>(size)](Row at) { return at + shift; });
  }
  static_cast<Extent&>(*this) = {size + more.size, lines + more.lines, records + more.records};
  has_quotes = has_quotes || more.has_quotes;
  has_doubled_quotes = has_doubled_quotes || more.has_doubled_quotes;
  has_returns = has_returns || more.has_returns;
}

Mask Specials::in_each(Pieces pieces, char first, char second) {
  Mask found(pieces.size);
  HWY_DYNAMIC_DISPATCH(specials_in_each)(pieces, first, second, found.data());
  return found;
}

std::string_view first_line(std::string_view text, bool complete) {
  size_t end = std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }) - text.begin();
  if (end == text.size() || (text[end] == '\r' && end + 1 == text.size())) return complete ? text : std::string_view();
  if (text[end] == '\r' && text[end + 1] == '\n') ++end;
  return text.substr(0, end + 1);
}

std::string_view without_line_end(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace rowturn
#endif
