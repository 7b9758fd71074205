#pragma once

#include <memory>
#include <optional>

#include "components/shared/files/codecs.hpp"
#include "core/io/file.hpp"
#include "core/operator/context.hpp"

namespace rowturn {

/// Bytes that can only be read from front to back.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Waits up to `patience` until `read` would not block.
  virtual bool ready(std::chrono::milliseconds patience) = 0;
  /// Appends about `most` bytes or fewer, perhaps none. False at the end.
  virtual bool read(Bytes& into, size_t most) = 0;
  /// Blocks until there is something to read, or the run is stopped.
  void wait(const Run& run) {
    constexpr std::chrono::milliseconds kStopCheck{50};
    run.check_stop();
    while (!ready(kStopCheck)) run.check_stop();
  }
};

/// Reads `file`, and unpacks it if `path` says so. An archive may have several members; one that is cut off fails.
std::unique_ptr<ByteStream> open_stream(std::shared_ptr<const File> file, std::string_view path);

}  // namespace rowturn
