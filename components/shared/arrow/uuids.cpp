#include "components/shared/arrow/uuids.hpp"

#include <arrow/extension_type.h>

#include <charconv>

#include "core/base/errors.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

using Uuid = std::array<char, 16>;
constexpr size_t kUuidLength = 36;
/// Where the two digits of each byte stand.
constexpr std::array<size_t, sizeof(Uuid)> kUuidPlaces{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};

void write_uuid(const Uuid& bytes, std::string& text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  text.assign(kUuidLength, '-');
  for (size_t i = 0; i < kUuidPlaces.size(); ++i) {
    text[kUuidPlaces[i]] = kDigits[static_cast<uint8_t>(bytes[i]) / 16];
    text[kUuidPlaces[i] + 1] = kDigits[static_cast<uint8_t>(bytes[i]) % 16];
  }
}

Uuid parse_uuid(std::string_view text) {
  Uuid bytes{};
  for (size_t i = 0; i < bytes.size() && text.size() == kUuidLength; ++i) {
    uint8_t byte = 0;
    std::from_chars(&text[kUuidPlaces[i]], &text[kUuidPlaces[i]] + 2, byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  std::string spelt;
  write_uuid(bytes, spelt);
  if (!equal_ignoring_ascii_case(text, spelt)) refuse("{} is no UUID", quote(text));
  return bytes;
}

}  // namespace

bool is_uuid(const arrow::DataType& type) {
  return type.id() == arrow::Type::EXTENSION &&
         static_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid";
}

Column uuids_to_text(const Column& uuids) {
  const Validity valid(uuids);
  TextBuilder texts(length(uuids));
  std::string text;
  for (size_t row = 0; row < length(uuids); ++row) {
    write_uuid(values_of<Uuid>(uuids)[row], text);
    valid[row] ? texts.add(text) : texts.add_null();
  }
  return std::move(texts).finish();
}

Column parse_uuids(const Column& column) {
  const Texts texts(column);
  RawVector<Uuid> uuids(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) uuids[row] = texts.valid[row] ? parse_uuid(texts[row]) : Uuid();
  return make_values(std::move(uuids), valid_mask(column));
}

}  // namespace rowturn
