#pragma once

#include <functional>
#include <memory>

#include "components/formats/excel/xml.hpp"
#include "components/shared/files/byte_stream.hpp"

struct zip;

namespace rowturn {

/// A workbook's zip archive. One thread at a time may use it and its parts.
class Archive {
 public:
  /// The most that a row, a small part and a large one may unpack to.
  static constexpr size_t kLargestHeld = size_t{64} << 20U;
  static constexpr size_t kLargestScanned = size_t{256} << 20U;
  static constexpr size_t kLargestStreamed = size_t{16} << 30U;

  explicit Archive(const std::string& path);

  bool has(const std::string& part) const;
  /// Calls `open` for each element of a small part. Of alternate content, it takes the fallback.
  void scan(const std::string& part, const std::function<void(std::string_view, Attributes)>& open) const;

  /// Calls `take` with one attribute of each such element of a large part, which it does not parse.
  void for_each_attribute(const std::string& part, const std::string& element, const std::string& attribute,
                          const std::function<void(std::string_view)>& take) const;

  /// Gives a large part in pieces that can be parsed apart, each some whole `item` elements of its `list` element.
  class Items {
   public:
    Items(const Archive& archive, const std::string& part, std::string list, std::string item);
    /// Empty at the end.
    Bytes next();

   private:
    bool read_more();

    std::unique_ptr<ByteStream> xml_;
    std::string list_;
    std::string item_;
    Bytes held_;
    size_t unpacked_ = 0;
    bool ended_ = false;
  };

 private:
  int64_t locate(std::string part) const;
  std::unique_ptr<ByteStream> open_part(const std::string& part) const;
  /// As UTF-8.
  std::unique_ptr<ByteStream> open_xml(const std::string& part) const;

  std::unique_ptr<zip, void (*)(zip*)> zip_;
};

}  // namespace rowturn
