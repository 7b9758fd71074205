#include "components/formats/excel/archive.hpp"

#include <re2/re2.h>
#include <zip.h>

#include "components/shared/text/encoding.hpp"
#include "core/io/file.hpp"
#include "core/options/options.hpp"

namespace rowturn {
namespace {

constexpr size_t kPieceSize = 256 << 10;

class PartStream : public ByteStream {
 public:
  explicit PartStream(zip_file_t* part) : part_(part, zip_fclose) {}

  bool ready(std::chrono::milliseconds /*patience*/) override { return true; }

  /// At the end, libzip has also checked the part's checksum.
  bool read(Bytes& into, size_t most) override {
    const size_t before = into.size();
    into.resize(before + most);
    const zip_int64_t got = zip_fread(part_.get(), into.data() + before, most);
    if (got < 0) fail("it is damaged: {}", zip_file_strerror(part_.get()));
    into.resize(before + got);
    return got > 0;
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> part_;
};

/// False at the end.
bool unpack_more(ByteStream& part, Bytes& into) {
  const bool more = part.read(into, kPieceSize);
  if (into.size() > Archive::kLargestHeld)
    fail("a row of it unpacks to more than {}", ByteSize{Archive::kLargestHeld}.text());
  return more;
}

}  // namespace

Archive::Archive(const std::string& path) : zip_(nullptr, zip_discard) {
  const File readable = File::open_to_read(path);  // says why, if it is not
  int error = 0;
  zip_.reset(zip_open(path.c_str(), ZIP_RDONLY, &error));
  if (!zip_)
    fail("it is not a whole .xlsx file; an .xls file, or one with a password, must first be saved as a plain .xlsx");
}

int64_t Archive::locate(std::string part) const {
  if (const int64_t index = zip_name_locate(zip_.get(), part.c_str(), ZIP_FL_NOCASE); index >= 0) return index;
  std::ranges::replace(part, '/', '\\');  // as some writers on Windows have it
  return zip_name_locate(zip_.get(), part.c_str(), ZIP_FL_NOCASE);
}

bool Archive::has(const std::string& part) const { return locate(part) >= 0; }

std::unique_ptr<ByteStream> Archive::open_part(const std::string& part) const {
  const int64_t index = locate(part);
  zip_file_t* file = index < 0 ? nullptr : zip_fopen_index(zip_.get(), index, 0);
  if (file == nullptr) fail("it is not a whole .xlsx file: {}: {}", quote(part), zip_strerror(zip_.get()));
  return std::make_unique<PartStream>(file);
}

std::unique_ptr<ByteStream> Archive::open_xml(const std::string& part) const {
  Bytes mark;
  open_part(part)->read(mark, 2);
  const bool is_utf16 = view(mark) == "\xFF\xFE" || view(mark) == "\xFE\xFF";
  return Encoding{is_utf16 ? "UTF-16" : "UTF-8"}.decode(open_part(part));
}

void Archive::for_each_attribute(const std::string& part, const std::string& element, const std::string& attribute,
                                 const std::function<void(std::string_view)>& take) const {
  const RE2 wanted(fmt::format(R"(<(?:[\w.-]+:)?{}\s[^>]*?\b{}=["']([^"']*))", element, attribute), RE2::Latin1);
  Bytes held;
  for (const auto xml = open_xml(part); unpack_more(*xml, held);) {
    const size_t whole = view(held).rfind('>') + 1;
    absl::string_view tags = view(held).substr(0, whole);
    if (view(held).contains(element)) {
      for (absl::string_view value; RE2::FindAndConsume(&tags, wanted, &value);) take(value);
    }
    held = Bytes(std::span(view(held).substr(whole)));
  }
}

void Archive::scan(const std::string& part, const std::function<void(std::string_view, Attributes)>& open) const {
  struct Opener : XmlHandler {
    explicit Opener(const std::function<void(std::string_view, Attributes)>& to_call) : call(to_call) {}
    void open(std::string_view name, Attributes attributes) override {
      open_choices += name == "Choice" ? 1 : 0;
      if (open_choices == 0) call(name, attributes);
    }
    void close(std::string_view name) override { open_choices -= name == "Choice" ? 1 : 0; }
    int open_choices = 0;
    const std::function<void(std::string_view, Attributes)>& call;
  } opener(open);
  const auto file = open_part(part);
  Bytes piece;
  size_t unpacked = 0;
  const auto next_piece = [&] {
    piece.clear();
    file->read(piece, kPieceSize);
    unpacked += piece.size();
    if (unpacked > kLargestScanned) fail("{} unpacks to more than {}", quote(part), ByteSize{kLargestScanned}.text());
    return view(piece);
  };
  parse_xml(next_piece, opener);
}

Archive::Items::Items(const Archive& archive, const std::string& part, std::string list, std::string item)
    : xml_(archive.open_xml(part)), list_(std::move(list)), item_(std::move(item)) {
  const RE2 opening("<((?:[\\w.-]+:)?)" + list_ + R"((?:\s[^>]*?)?(/?)>)", RE2::Latin1);
  std::string prefix;
  std::string closed;
  for (absl::string_view rest; read_more();) {
    rest = view(held_);
    if (!RE2::FindAndConsume(&rest, opening, &prefix, &closed)) continue;
    held_ = Bytes(std::span(rest));
    list_ = "</" + prefix + list_ + ">";
    item_ = "</" + prefix + item_ + ">";
    ended_ = !closed.empty();
    return;
  }
  fail("{} has no {}", quote(part), list_);
}

bool Archive::Items::read_more() {
  if ((unpacked_ += kPieceSize) > kLargestStreamed)
    fail("a sheet unpacks to more than {}", ByteSize{kLargestStreamed}.text());
  return unpack_more(*xml_, held_);
}

Bytes Archive::Items::next() {
  while (!ended_) {
    const size_t searched = held_.size() - std::min(held_.size(), 2 * kPieceSize);
    const bool more = read_more();
    // Text cannot hold a bare <, so the end of an item is found without parsing; a comment that fooled this would not
    // parse.
    const std::string_view fresh = view(held_).substr(searched);
    const size_t last_item = fresh.rfind(item_);
    size_t size = last_item == std::string_view::npos ? 0 : last_item + item_.size();
    const size_t list_end = fresh.find(list_, size);
    ended_ = list_end != std::string_view::npos;
    if (!ended_ && !more) fail("it is cut off");
    if (!ended_ && size == 0) continue;
    size = searched + (ended_ ? list_end : size);
    Bytes piece = std::exchange(held_, Bytes(std::span(view(held_).substr(size))));
    piece.resize(size);
    while (ended_ && read_more()) held_.clear();
    return piece;
  }
  return {};
}

}  // namespace rowturn
