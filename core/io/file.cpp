#include "core/io/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "core/base/errors.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

constexpr int kPipeSize = 1 << 20;

/// Repeats a call that a signal cut short, or that found a non-blocking descriptor not ready for `event`.
template <class Call>
ssize_t patiently(int descriptor, int16_t event, Call call) {
  while (true) {
    const ssize_t done = call();
    if (done >= 0 || (errno != EINTR && errno != EAGAIN)) return done;
    pollfd wanted{descriptor, event, 0};
    poll(&wanted, 1, -1);
  }
}

/// A larger pipe wakes its other end less often. On anything else this does nothing.
File with_large_pipe(File file) {
  fcntl(file.descriptor(), F_SETPIPE_SZ, kPipeSize);
  return file;
}

}  // namespace

File::File(int descriptor, std::string_view name, std::string_view verb)
    : descriptor_(descriptor), name_(printable(name)) {
  if (descriptor < 0) fail_to(verb);
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open_to_read(const std::string& path) {
  if (path == "-") return with_large_pipe({fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input", "read"});
  return with_large_pipe({open(path.c_str(), O_RDONLY | O_CLOEXEC), path, "read"});
}

File File::open_to_stream(const std::string& path) {
  if (path == "-") return with_large_pipe({fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output", "write"});
  // Opening it anew would cut off what a shell's >> is to keep.
  if (const auto held = descriptor_named_by(path))
    return with_large_pipe({fcntl(*held, F_DUPFD_CLOEXEC, 0), path, "write"});
  return with_large_pipe({open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path, "write"});
}

File File::create_unnamed(const std::filesystem::path& folder, std::string_view name, std::filesystem::path& fallback,
                          unsigned mode) {
  int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0 && errno == EOPNOTSUPP) {
    fallback = folder / fmt::format(".rowturn-{:08x}", std::random_device()());
    descriptor = open(fallback.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  }
  return {descriptor, name, "write"};
}

File File::create_scratch(const std::filesystem::path& folder) {
  std::filesystem::path named;
  File file = create_unnamed(folder, "a scratch file in " + folder.string() + " (see --scratch)", named, 0600);
  if (!named.empty()) std::filesystem::remove(named);
  return file;
}

std::optional<size_t> File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_to("read");
  return S_ISREG(status.st_mode) ? std::optional<size_t>(status.st_size) : std::nullopt;
}

bool File::ready(std::chrono::milliseconds patience) const {
  pollfd wanted{descriptor_, POLLIN, 0};
  return poll(&wanted, 1, static_cast<int>(patience.count())) > 0;
}

size_t File::read_some(std::span<char> into) const {
  const ssize_t got = patiently(descriptor_, POLLIN, [&] { return read(descriptor_, into.data(), into.size()); });
  if (got < 0) fail_to("read");
  return got;
}

void File::read_at(size_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t got = patiently(
        descriptor_, POLLIN, [&] { return pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)); });
    if (got < 0) fail_to("read");
    if (got == 0) fail("{} became shorter while it was being read", name_);
    into = into.subspan(got);
    offset += got;
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put =
        patiently(descriptor_, POLLOUT, [&] { return ::write(descriptor_, bytes.data(), bytes.size()); });
    if (put < 0) fail_to("write");
    bytes.remove_prefix(put);
  }
}

void File::write_at(size_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = patiently(descriptor_, POLLOUT, [&] {
      return pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    });
    if (put < 0) fail_to("write");
    bytes.remove_prefix(put);
    offset += put;
  }
}

void File::fail_to(std::string_view verb) const {
  const int error = errno;
  throw RunError(fmt::format("cannot {} {}: {}", verb, name_, std::generic_category().message(error)),
                 error == EPIPE ? RunError::Cause::closed_pipe : RunError::Cause::failure);
}

bool may_block(const std::string& path, int standard) {
  struct stat status{};
  const int failed = path == "-" ? fstat(standard, &status) : stat(path.c_str(), &status);
  return failed == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

std::optional<int> descriptor_named_by(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int links = 0; links < kMostLinks && std::filesystem::is_symlink(path, error); ++links) {
    if (std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", error)) return std::stoi(path.filename());
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  return std::nullopt;
}

}  // namespace rowturn
