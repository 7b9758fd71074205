#pragma once

#include "core/io/commit.hpp"
#include "core/io/file.hpp"

namespace rowturn {

/// A file that appears, whole, at the commit. Standard output, pipes and devices are written at once instead.
class OutputFile : public StagedOutput {
 public:
  /// With `at_once`, any file is written as the run goes.
  explicit OutputFile(const std::string& path, bool at_once = false);
  ~OutputFile() override;

  void write(std::string_view bytes);
  size_t written() const { return written_; }
  bool streams() const { return target_.empty(); }

  std::string name() const override { return file_.name(); }
  void prepare() override;
  void stage() override;
  void commit() override;

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;  ///< empty while the file has no name
  std::vector<std::filesystem::path> made_folders_;
  File file_;
  size_t written_ = 0;
  size_t sent_to_disk_ = 0;
};

/// The file that writing to `path` would change: absolute, with links followed even if they lead to nothing yet.
std::filesystem::path resolve_target(const std::filesystem::path& path);

}  // namespace rowturn
