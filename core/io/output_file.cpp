#include "core/io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <ranges>
#include <utility>

#include "core/base/errors.hpp"

namespace rowturn {
namespace fs = std::filesystem;
namespace {

constexpr size_t kWriteBackEvery = size_t{16} << 20U;
constexpr int kMostLinks = 40;

/// Empty for what is written as the run goes.
fs::path target_of(const std::string& path) {
  std::error_code unreachable;  // opening it will say why
  const fs::file_status status = fs::status(path, unreachable);
  if (path.ends_with('/')) fail("cannot write {}: it names a folder, not a file", path);
  if (path == "-" || descriptor_named_by(path)) return {};
  return fs::exists(status) && !fs::is_regular_file(status) ? fs::path() : resolve_target(path);
}

/// Missing folders are made only at the commit.
fs::path nearest_folder(const fs::path& target) {
  std::error_code unreachable;
  fs::path folder = target.parent_path();
  while (!fs::exists(folder, unreachable) && folder.has_relative_path()) folder = folder.parent_path();
  return folder;
}

/// With a list, the group's bits of the mode are only its mask: alone, they would let the whole group in.
void keep_access_list(const fs::path& earlier, const File& file) {
  constexpr const char* kName = "system.posix_acl_access";
  std::string list(size_t{64} << 10U, '\0');
  const ssize_t size = getxattr(earlier.c_str(), kName, list.data(), list.size());
  if (size < 0) {
    fremovexattr(file.descriptor(), kName);  // one that came from the folder
  } else if (fsetxattr(file.descriptor(), kName, list.data(), size, 0) != 0) {
    file.fail_to("keep the permissions of");
  }
}

/// The file is in place by now, so a folder that cannot be synced must not fail the run.
void sync_folder(const fs::path& folder) {
  if (const int entry = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); entry >= 0) {
    fsync(entry);
    close(entry);
  }
}

}  // namespace

fs::path resolve_target(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::absolute(path);
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
  }
  const fs::path resolved = fs::weakly_canonical(target, error);
  return error ? target : resolved;
}

OutputFile::OutputFile(const std::string& path, bool at_once)
    : target_(at_once ? fs::path() : target_of(path)),
      file_(streams() ? File::open_to_stream(path) : File::create_unnamed(nearest_folder(target_), path, temporary_)) {
  // A rename would get past a file's own write protection.
  if (!streams() && access(target_.c_str(), W_OK) != 0 && errno != ENOENT) file_.fail_to("write");
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  for (const fs::path& made : made_folders_ | std::views::reverse) rmdir(made.c_str());
}

void OutputFile::write(std::string_view bytes) {
  file_.write(bytes);
  written_ += bytes.size();
  if (streams() || written_ - sent_to_disk_ < kWriteBackEvery) return;
  // Only a hint, which leaves little for the sync at the end.
  sync_file_range(file_.descriptor(), static_cast<off_t>(sent_to_disk_), 0, SYNC_FILE_RANGE_WRITE);
  sent_to_disk_ = written_;
}

void OutputFile::prepare() {
  if (streams()) return;
  if (struct stat earlier{}; stat(target_.c_str(), &earlier) == 0) {
    // Only root may give a file away; anybody may still keep its group.
    if (fchown(file_.descriptor(), earlier.st_uid, earlier.st_gid) != 0) {
      std::ignore = fchown(file_.descriptor(), static_cast<uid_t>(-1), earlier.st_gid);
    }
    keep_access_list(target_, file_);
    if (fchmod(file_.descriptor(), earlier.st_mode & 07777U) != 0) file_.fail_to("keep the permissions of");
  }
  if (fsync(file_.descriptor()) != 0) file_.fail_to("write");
}

void OutputFile::stage() {
  if (streams()) return;
  const fs::path folder = target_.parent_path();
  fs::path made = nearest_folder(target_);
  for (const fs::path& part : folder.lexically_relative(made)) {
    if (mkdir((made /= part).c_str(), 0777) == 0) {
      made_folders_.push_back(made);
    } else if (errno != EEXIST) {
      file_.fail_to("create the folder of");
    }
  }
  struct stat earlier{};
  if (stat(target_.c_str(), &earlier) != 0 && errno != ENOENT) file_.fail_to("create");
  if (S_ISDIR(earlier.st_mode)) fail("cannot write {}: it is a folder", name());
  if (!temporary_.empty()) return;
  // A link cannot replace a file, so that takes a passing name and a rename.
  const fs::path passing = folder / fmt::format(".rowturn-{:08x}", std::random_device()());
  const std::string self = file_.reopening_path();
  if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, passing.c_str(), AT_SYMLINK_FOLLOW) != 0) file_.fail_to("create");
  temporary_ = passing;
}

void OutputFile::commit() {
  if (streams()) return;
  if (temporary_.empty()) stage();
  if (rename(temporary_.c_str(), target_.c_str()) != 0) file_.fail_to("replace");
  temporary_.clear();
  sync_folder(target_.parent_path());
  for (const fs::path& made : std::exchange(made_folders_, {})) sync_folder(made.parent_path());
}

}  // namespace rowturn
