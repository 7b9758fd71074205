#pragma once

#include <functional>
#include <memory>

#include "components/excel/xml.hpp"

struct zip;
struct zip_file;

namespace rowturn {

/// A workbook's zip archive. One thread at a time may use it and its parts.
class Archive {
 public:
  /// The most that a part may unpack to if it is held whole, and if it is streamed.
  static constexpr size_t kLargestHeld = size_t{256} << 20U;
  static constexpr size_t kLargestStreamed = size_t{16} << 30U;

  explicit Archive(const std::string& path);

  bool has(const std::string& part) const;
  /// Calls `open` for each element of a small part.
  void scan(const std::string& part, const std::function<void(std::string_view, Attributes)>& open) const;

  /// Gives a large part in pieces that can be parsed apart, each some whole `item` elements of its `list` element.
  class Items {
   public:
    Items(const Archive& archive, const std::string& part, std::string list, std::string item);
    /// Empty at the end.
    Bytes next();

   private:
    bool read_more();

    std::unique_ptr<zip_file, int (*)(zip_file*)> file_;
    std::string list_;
    std::string item_;
    Bytes held_;
    size_t unpacked_ = 0;
    bool ended_ = false;
  };

 private:
  std::unique_ptr<zip_file, int (*)(zip_file*)> open_part(const std::string& part) const;

  std::unique_ptr<zip, void (*)(zip*)> zip_;
};

}  // namespace rowturn
