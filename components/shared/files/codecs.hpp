#pragma once

#include <optional>

#include "core/data/raw_vector.hpp"

namespace rowturn {

enum class Compression : uint8_t { gzip, zstd, bzip2 };

/// The compression that a path's ending asks for.
std::optional<Compression> compression_of(std::string_view path);

/// One whole member of an archive, which may be followed by others.
Bytes compress(std::string_view bytes, Compression compression);

/// Unpacks one member of an archive.
class Decompressor {
 public:
  enum class State : uint8_t { open, ended, damaged };

  static std::unique_ptr<Decompressor> make(Compression compression);
  /// For what follows a member, which starts with `input`.
  static std::unique_ptr<Decompressor> make_next(Compression compression, std::span<const char> input);
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Takes what it reads off the front of `input`, and what it fills off the front of `room`.
  virtual State unpack(std::span<char>& input, std::span<char>& room) = 0;
  /// Whether the archive is whole if it ends while this is open.
  virtual bool may_end() const { return false; }
};

}  // namespace rowturn
