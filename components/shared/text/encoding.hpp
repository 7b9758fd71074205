#pragma once

#include "components/shared/files/byte_stream.hpp"
#include "core/options/options.hpp"

namespace rowturn {

constexpr std::string_view kByteOrderMark = "\uFEFF";

class CodePage;

/// An `encoding` option: any name that iconv knows.
struct Encoding {
  std::string name = "UTF-8";
  std::shared_ptr<const CodePage> page;  ///< if it has one byte for each character

  bool is_utf8() const;
  /// The stream as UTF-8. Bad bytes stay bad, so that their row is found; `escape` shows them.
  std::unique_ptr<ByteStream> decode(std::unique_ptr<ByteStream> stream) const;
  /// Decoded text with each bad byte of the file as \xNN.
  std::string escape(std::string_view text) const;
  Diagnostic describe_bad(std::string_view text) const;

  /// What a file starts with, such as UTF-16's byte order mark.
  std::string preamble() const;
  /// UTF-8 text in this encoding, without the preamble; nothing if a character has no code in it.
  std::optional<Bytes> encode(std::string_view text) const;
};
void read_option(const Json& json, Encoding& encoding, OptionContext& reading);
Json option_schema(Of<Encoding>);

}  // namespace rowturn
