#pragma once

#include <string>
#include <vector>

#include "components/shared/files/glob.hpp"
#include "core/convert/merged_columns.hpp"
#include "core/io/file.hpp"
#include "core/operator/component.hpp"
#include "core/options/types.hpp"

namespace rowturn {

/// The options that every file source has.
struct FileOptions {
  InputPath path;
  std::optional<std::string> file_column;
  bool union_by_name = false;
  bool partitions = true;

  void declare(Options& options);
};

/// The files of one source, in name order, and how their columns line up.
class FileSet {
 public:
  struct Member {
    std::string path;
    std::string short_name;  ///< its path below the glob's last fixed folder
    std::string name;        ///< as messages show it
    Origin origin;
    uint64_t inode = 0;  ///< when the run found it; 0 unless it is a regular file
    int64_t size = 0;
    int64_t modified = 0;  ///< in nanoseconds
    std::vector<Partition> partitions;

    /// Call it on opening the file again.
    void check_unchanged() const { check(false); }
    /// Call it once the file has been read. Another may have taken its name meanwhile.
    void check_not_rewritten() const { check(true); }

   private:
    void check(bool may_be_replaced) const;
  };

  FileSet(const FileOptions& options, Context& context);
  /// One input that is no file.
  FileSet(const std::string& name, Run& run);

  size_t size() const { return members_.size(); }
  /// Whether one of them is a pipe, or the like.
  bool may_block() const;
  const Member& operator[](size_t file) const { return members_[file]; }

  /// Copies each pipe, and with `unpacked` each compressed file, to a scratch file, which any part can be read of
  /// again.
  void make_seekable(bool unpacked, Context& context);

  /// Matches a file's columns with those of the files before it. Call it for each file in turn.
  void add_columns(size_t file, const Schema& columns);
  /// The columns of all files.
  const MergedColumns& columns() const { return columns_; }

  /// The type that `types` gives each of the files' `own` columns. It also settles the partitions, and their types.
  std::vector<std::optional<TypeSpec>> bind_types(const Types& types, const Schema& own);
  /// Appends the columns that come from a file's path: its partitions, and `file_column`.
  Schema with_path_columns(Schema schema) const;
  void append_path_columns(size_t file, Work& work, std::vector<Column>& columns) const;
  /// Appends only `file_column`, if it is set, as error rows have it.
  Schema with_file_column(Schema schema) const;
  void append_file_column(size_t file, size_t rows, std::vector<Column>& columns) const;
  const std::optional<std::string>& file_column() const { return options_.file_column; }

 private:
  [[noreturn]] void fail_to_match(size_t file, std::string_view difference) const;

  FileOptions options_;
  std::vector<std::shared_ptr<const File>> copies_;
  std::vector<Member> members_;
  MergedColumns columns_;
  Named<TypeSpec> partition_columns_;
};

}  // namespace rowturn
