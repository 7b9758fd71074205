#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace rowturn {

/// An open file descriptor. Every call finishes short transfers, and fails with a message that names the file.
class File {
 public:
  /// `-` is standard input.
  static File open_to_read(const std::string& path);
  /// For what is written as the run goes: `-` (standard output), a pipe, a device or a tap.
  static File open_to_stream(const std::string& path);
  /// A file in `folder` that has no name, so that it vanishes with the process. Messages call it `name`.
  /// Where the file system cannot do that, it is a hidden file whose path is put in `fallback`.
  static File create_unnamed(const std::filesystem::path& folder, std::string_view name,
                             std::filesystem::path& fallback, unsigned mode = 0666);

  /// A file to spill to, which never keeps a name.
  static File create_scratch(const std::filesystem::path& folder);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  /// Names this file while it is open, even if it has no name of its own.
  std::string reopening_path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  const std::string& name() const { return name_; }
  /// Nothing for a pipe or a device.
  std::optional<size_t> size() const;

  /// Waits up to `patience` for a pipe to have bytes, or to end.
  bool ready(std::chrono::milliseconds patience) const;
  /// Reads what is there, up to the size of `into`; 0 at the end.
  size_t read_some(std::span<char> into) const;
  /// Fills `into`, or fails because the file shrank.
  void read_at(size_t offset, std::span<char> into) const;
  void write(std::string_view bytes) const;
  void write_at(size_t offset, std::string_view bytes) const;

  /// Throws for the `errno` of a call that tried to `verb` this file.
  [[noreturn]] void fail_to(std::string_view verb) const;

 private:
  File(int descriptor, std::string_view name, std::string_view verb);

  int descriptor_;
  std::string name_;
};

/// Whether reading or writing there may wait for another program, as a pipe or a terminal does. `-` is `standard`.
bool may_block(const std::string& path, int standard);

/// The descriptor of this process that a path such as `/dev/stdout` or `/dev/fd/3` stands for.
std::optional<int> descriptor_named_by(std::filesystem::path path);

}  // namespace rowturn
