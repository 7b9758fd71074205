#include "components/shared/text/encoding.hpp"

#include <iconv.h>

#include <cerrno>
#include <unordered_map>

#include "core/base/unicode.hpp"
#include "core/convert/keys.hpp"

namespace rowturn {
namespace {

// A byte that does not decode becomes this one, which is never UTF-8, and its value in two hex digits.
constexpr char kBadByte = '\xFF';

std::string marked_bad(char byte) { return fmt::format("{}{:02X}", kBadByte, static_cast<uint8_t>(byte)); }

class Converter {
 public:
  Converter(const std::string& from, const std::string& to) : handle_(iconv_open(to.c_str(), from.c_str())) {
    if (reinterpret_cast<intptr_t>(handle_) == -1) {
      refuse(R"(there is no encoding {}; usual ones are "windows-1252", "ISO-8859-1" and "UTF-16")", quote(from));
    }
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  /// Converts from the front of `text` for as long as it can. Returns 0, EILSEQ, or EINVAL for half a character.
  int convert(std::string_view& text, Bytes& into) {
    int error = E2BIG;
    while (error == E2BIG) {
      size_t room = 2 * text.size() + 16;
      into.resize(into.size() + room);
      char* in = const_cast<char*>(text.data());
      char* out = into.end() - room;
      size_t left = text.size();
      error = iconv(handle_, &in, &left, &out, &room) == static_cast<size_t>(-1) ? errno : 0;
      text.remove_prefix(text.size() - left);
      into.resize(into.size() - room);
    }
    return error;
  }

  /// Gives what it holds back: a letter that an accent might still follow, or the way back to its first state.
  void finish(Bytes& into) {
    size_t room = 32;
    into.resize(into.size() + room);
    char* out = into.end() - room;
    iconv(handle_, nullptr, nullptr, &out, &room);
    into.resize(into.size() - room);
  }

 private:
  iconv_t handle_;
};

}  // namespace

/// An encoding with one byte for each character and ASCII in its place, as a table that iconv fills in.
class CodePage {
 public:
  static std::shared_ptr<const CodePage> of(const std::string& encoding) {
    CodePage page;
    Converter converter(encoding, "UTF-8");
    for (size_t code = 0; code < page.letters_.size(); ++code) {
      const auto byte = static_cast<char>(code);
      std::string_view text(&byte, 1);
      Bytes letter;
      const int error = converter.convert(text, letter);
      if (error == EILSEQ) letter.append(marked_bad(byte));
      if (letter.empty() || letter.size() > 3 || (code < 0x80 && view(letter) != std::string_view(&byte, 1)))
        return nullptr;
      if (error == 0) page.codes_.emplace(key_of(view(letter)), byte);
      page.letters_[code] = {load<std::array<char, 3>>(letter.data()), static_cast<uint8_t>(letter.size())};
    }
    return std::make_shared<CodePage>(std::move(page));
  }

  /// `text` is padded.
  void decode(std::string_view text, Bytes& into) const {
    into.reserve(into.size() + 3 * text.size());
    char* out = into.end();
    while (copy_ascii(text, out)) {
      const Letter letter = letters_[static_cast<uint8_t>(text[0])];
      store(out, letter);
      out += letter.size;
      text.remove_prefix(1);
    }
    into.resize(out - into.data());
  }

  /// `text` is padded.
  std::optional<Bytes> encode(std::string_view text) const {
    Bytes encoded(text.size());
    char* out = encoded.data();
    while (copy_ascii(text, out)) {
      const std::string_view letter = text.substr(0, std::countl_one(static_cast<uint8_t>(text[0])));
      const auto code = codes_.find(key_of(letter));
      if (code == codes_.end()) return std::nullopt;
      *out++ = code->second;
      text.remove_prefix(letter.size());
    }
    encoded.resize(out - encoded.data());
    return encoded;
  }

 private:
  struct Letter {
    std::array<char, 3> bytes;
    uint8_t size;
  };

  static uint64_t key_of(std::string_view letter) { return head_of<1>(letter)[0]; }

  /// Moves the ASCII at the front of `text` to `out`. False if that was all of it.
  static bool copy_ascii(std::string_view& text, char*& out) {
    constexpr uint64_t kHighBits = 0x8080808080808080;
    for (size_t ascii = 16; ascii == 16; text.remove_prefix(ascii), out += ascii) {
      std::memcpy(out, text.data(), 16);
      const uint64_t front = load<uint64_t>(text.data()) & kHighBits;
      const uint64_t back = load<uint64_t>(text.data() + 8) & kHighBits;
      if ((front | back) == 0 && text.size() >= 16) continue;
      ascii = std::min<size_t>((front != 0 ? std::countr_zero(front) : 64 + std::countr_zero(back)) / 8, text.size());
    }
    return !text.empty();
  }

  std::array<Letter, 256> letters_{};
  std::unordered_map<uint64_t, char> codes_;
};

namespace {

/// Left to find the order itself, iconv takes a U+FEFF anywhere in the text for a mark, and drops it.
std::string with_byte_order(const std::string& name, std::string_view start) {
  for (const char* open : {"UTF-16", "UTF-32", "UCS-2", "UCS-4"}) {
    if (equal_ignoring_ascii_case(name, open)) return name + (start.starts_with("\xFF\xFE") ? "LE" : "BE");
  }
  return name;
}

class Decoder : public ByteStream {
 public:
  Decoder(std::unique_ptr<ByteStream> stream, const Encoding& encoding)
      : stream_(std::move(stream)),
        name_(encoding.name),
        unit_(encoding.encode("a").value().size()),
        page_(encoding.page) {}

  bool ready(std::chrono::milliseconds patience) override { return stream_->ready(patience); }

  bool read(Bytes& into, size_t most) override {
    const bool more = stream_->read(input_, most);
    if (!more && input_.empty()) {
      const size_t before = into.size();
      if (converter_) converter_->finish(into);
      return into.size() > before;
    }
    if (!converter_ && more && input_.size() < unit_) return true;
    if (!converter_) converter_.emplace(name_in_order(), "UTF-8");
    std::string_view rest = view(input_);
    if (page_ && !rest.empty()) page_->decode(std::exchange(rest, rest.substr(rest.size())), into);
    for (int error = 0; (error = converter_->convert(rest, into)) == EILSEQ || (error != 0 && !more);) {
      for (const char byte : rest.substr(0, unit_)) into.append(marked_bad(byte));
      rest.remove_prefix(std::min(unit_, rest.size()));
    }
    input_ = Bytes(std::span(rest));
    return true;
  }

 private:
  /// Without a mark the high byte comes first, and a text that starts with a Latin letter shows whether that is so.
  std::string name_in_order() const {
    const std::string_view start = view(input_);
    std::string name = with_byte_order(name_, start);
    if (name == name_ + "BE" && !start.starts_with("\xFE\xFF") && !start.starts_with('\0')) {
      fail("the file has no byte order mark; set {}, as is usual on Windows, or else set {}",
           Setting{"encoding", quote(name_ + "LE")}, Setting{"encoding", quote(name_ + "BE")});
    }
    return name;
  }

  std::unique_ptr<ByteStream> stream_;
  std::string name_;
  std::optional<Converter> converter_;
  size_t unit_;  ///< bytes to pass over after a bad one
  std::shared_ptr<const CodePage> page_;
  Bytes input_;
};

}  // namespace

bool Encoding::is_utf8() const {
  return equal_ignoring_ascii_case(name, "UTF-8") || equal_ignoring_ascii_case(name, "UTF8");
}

std::unique_ptr<ByteStream> Encoding::decode(std::unique_ptr<ByteStream> stream) const {
  return is_utf8() ? std::move(stream) : std::make_unique<Decoder>(std::move(stream), *this);
}

std::string Encoding::escape(std::string_view text) const {
  if (is_utf8()) return escape_bad_bytes(text);
  std::string escaped;
  for (const char byte : text) escaped += byte == kBadByte ? std::string_view("\\x") : std::string_view(&byte, 1);
  return escaped;
}

Diagnostic Encoding::describe_bad(std::string_view text) const {
  return diagnose(R"({} is not {}; set {} to the file's, such as "windows-1252" or "UTF-16")", quote(escape(text)),
                  name, Setting{"encoding"});
}

std::string Encoding::preamble() const {
  if (is_utf8()) return {};
  std::string_view letter = "a";
  Bytes first;
  Converter("UTF-8", name).convert(letter, first);
  return {first.data(), first.size() - encode("a").value().size()};
}

std::optional<Bytes> Encoding::encode(std::string_view text) const {
  if (page) return page->encode(view(Bytes(std::span(text))));
  Converter converter("UTF-8", name);
  Bytes encoded;
  std::string_view rest = "\n";
  converter.convert(rest, encoded);  // gets the preamble out of the way
  const size_t start = encoded.size();
  if (converter.convert(rest = text, encoded) != 0) return std::nullopt;
  converter.finish(encoded);

  // Without an error, iconv drops some characters and swaps others for a likeness. Only reading back shows all of them.
  Converter back(with_byte_order(name, view(encoded)), "UTF-8");
  Bytes decoded;
  back.convert(rest = view(encoded), decoded);
  back.finish(decoded);
  if (view(decoded).substr(view(decoded).find('\n') + 1) != text) return std::nullopt;
  return Bytes(std::span(view(encoded).substr(start)));
}

void read_option(const Json& json, Encoding& encoding, OptionContext& reading) {
  read_option(json, encoding.name, reading);
  // iconv's //IGNORE and //TRANSLIT would change values, and an empty name means the locale's.
  if (encoding.name.empty() || encoding.name.find('/') != std::string::npos) refuse_value(json, "an encoding's name");
  encoding.page = encoding.is_utf8() ? nullptr : CodePage::of(encoding.name);
}

Json option_schema(Of<Encoding>) { return {{"type", "string"}, {"default", Encoding().name}}; }

}  // namespace rowturn
