#include "components/excel/archive.hpp"

#include <re2/re2.h>
#include <zip.h>

#include "core/io/file.hpp"
#include "core/options/options.hpp"

namespace rowturn {
namespace {

constexpr size_t kPieceSize = 256 << 10;

/// False at the end, where libzip has also checked the part's checksum.
bool unpack_more(zip_file_t* part, Bytes& into) {
  const size_t before = into.size();
  into.resize(before + kPieceSize);
  const zip_int64_t got = zip_fread(part, into.data() + before, kPieceSize);
  if (got < 0) fail("it is damaged: {}", zip_file_strerror(part));
  into.resize(before + got);
  if (into.size() > Archive::kLargestHeld)
    fail("a row or a small part of it unpacks to more than {}", ByteSize{Archive::kLargestHeld}.text());
  return got > 0;
}

}  // namespace

Archive::Archive(const std::string& path) : zip_(nullptr, zip_discard) {
  const File readable = File::open_to_read(path);  // says why, if it is not
  int error = 0;
  zip_.reset(zip_open(path.c_str(), ZIP_RDONLY, &error));
  if (!zip_)
    fail("it is not a whole .xlsx file; an .xls file, or one with a password, must first be saved as a plain .xlsx");
}

bool Archive::has(const std::string& part) const {
  return zip_name_locate(zip_.get(), part.c_str(), ZIP_FL_NOCASE) >= 0;
}

std::unique_ptr<zip_file, int (*)(zip_file*)> Archive::open_part(const std::string& part) const {
  zip_file_t* file = zip_fopen(zip_.get(), part.c_str(), ZIP_FL_NOCASE);
  if (file == nullptr) fail("it is not a whole .xlsx file: {}: {}", quote(part), zip_strerror(zip_.get()));
  return {file, zip_fclose};
}

void Archive::scan(const std::string& part, const std::function<void(std::string_view, Attributes)>& open) const {
  struct Opener : XmlHandler {
    explicit Opener(const std::function<void(std::string_view, Attributes)>& to_call) : call(to_call) {}
    void open(std::string_view name, Attributes attributes) override { call(name, attributes); }
    const std::function<void(std::string_view, Attributes)>& call;
  } opener(open);
  Bytes xml;
  for (const auto file = open_part(part); unpack_more(file.get(), xml);) {
  }
  parse_xml(view(xml), false, opener);
}

Archive::Items::Items(const Archive& archive, const std::string& part, std::string list, std::string item)
    : file_(archive.open_part(part)), list_(std::move(list)), item_(std::move(item)) {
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
  return unpack_more(file_.get(), held_);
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
