#include "components/shared/files/file_set.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "components/shared/files/byte_stream.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/table.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

int64_t modified_at(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

}  // namespace

void FileOptions::declare(Options& options) {
  options.required("path", path, "The file, a glob, or - for standard input.");
  options.optional(
      "file_column", file_column,
      "Adds a last column of this name, with the path of each row's file below the glob's last fixed folder.");
  options.optional("partitions", partitions,
                   "Makes a column of each name=value folder that a wildcard matched, unless the files have it.");
  options.optional("union_by_name", union_by_name, "Allows files whose columns differ; a missing column is null.");
}

FileSet::FileSet(const FileOptions& options, Context& context) : options_(options) {
  for (GlobMatch& match : expand_glob(options.path, context)) {
    Member& member = members_.emplace_back(match.path, escape_bad_bytes(match.below_fixed_folders));
    // Without the package's folder, error rows are the same wherever the package lies.
    member.name = match.path == "-" ? "standard input"
                                    : printable(context.run.secrets.hide(match.path.substr(options.path.folder)));
    member.origin = context.run.origins.add(member.name);
    if (options.partitions) member.partitions = std::move(match.partitions);
    if (struct stat status{};
        match.path != "-" && stat(match.path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
      member.inode = status.st_ino;
      member.size = status.st_size;
      member.modified = modified_at(status);
    }
  }
}

FileSet::FileSet(const std::string& name, Run& run) : members_{{.name = name, .origin = run.origins.add(name)}} {}

void FileSet::Member::check(bool may_be_replaced) const {
  struct stat status{};
  if (inode == 0 || stat(path.c_str(), &status) != 0) return;  // opening it will say why
  if (status.st_ino != inode && may_be_replaced) return;
  if (status.st_size < size) fail("{} became shorter while it was being read", name);
  if (status.st_ino != inode || status.st_size > size || modified_at(status) != modified)
    fail("{} changed while it was being read", name);
}

bool FileSet::may_block() const {
  return std::ranges::any_of(members_, [](const Member& member) {
    return member.inode == 0 && rowturn::may_block(member.path, STDIN_FILENO);
  });
}

void FileSet::make_seekable(bool unpacked, Context& context) {
  for (Member& member : members_) {
    const auto file = std::make_shared<File>(File::open_to_read(member.path));
    if (member.path != "-" && file->size() && !(unpacked && compression_of(member.path))) continue;
    const auto stream = open_stream(file, member.path);
    const File& copy = *copies_.emplace_back(std::make_shared<File>(File::create_scratch(context.run.scratch)));
    for (Bytes bytes; stream->wait(context.run), stream->read(bytes, size_t{1} << 20U); bytes.clear()) {
      copy.write(view(bytes));
      context.scratch_bytes += bytes.size();
    }
    member.check_not_rewritten();
    member.path = copy.reopening_path();
    member.inode = 0;
  }
}

void FileSet::add_columns(size_t file, const Schema& columns) {
  const size_t known = columns_.schema().size();
  try {
    columns_.add(columns, members_[file].name);
  } catch (const PackageError& error) {
    fail("{}", error.diagnostic());  // the data is at fault, not the package
  }
  if (file == 0 || options_.union_by_name) return;
  const Schema& merged = columns_.schema();
  if (merged.size() > known) fail_to_match(file, "has a column " + quote(merged[known].name));
  for (size_t column = 0; column < known; ++column) {
    if (!columns_.position(file, column)) fail_to_match(file, "lacks the column " + quote(merged[column].name));
  }
}

void FileSet::fail_to_match(size_t file, std::string_view difference) const {
  fail("{} {}, unlike {}; to read files whose columns differ, set {}", members_[file].name, difference,
       members_[0].name, Setting{"union_by_name", "true"});
}

std::vector<std::optional<TypeSpec>> FileSet::bind_types(const Types& types, const Schema& own) {
  Schema all = own;
  for (const Member& member : members_) {
    for (const Partition& partition : member.partitions) {
      if (!all.find(partition.name)) all.add({partition.name});
    }
  }
  std::vector<std::optional<TypeSpec>> specs = types.of(all);
  partition_columns_.clear();
  for (size_t i = own.size(); i < all.size(); ++i)
    partition_columns_.emplace_back(all[i].name, specs[i].value_or(TypeSpec()));
  specs.resize(own.size());
  return specs;
}

Schema FileSet::with_path_columns(Schema schema) const {
  for (const auto& [name, spec] : partition_columns_) schema.add(spec.field(name));
  return with_file_column(std::move(schema));
}

void FileSet::append_path_columns(size_t file, Work& work, std::vector<Column>& columns) const {
  const std::vector<Partition>& partitions = members_[file].partitions;
  for (const auto& [name, spec] : partition_columns_) {
    const auto found = std::ranges::find(partitions, fold_case(name),
                                         [](const Partition& partition) { return fold_case(partition.name); });
    const Column value = found != partitions.end() && found->value ? make_text(*found->value) : make_nulls({}, 1);
    columns.push_back(convert(repeat(value, work.input.rows), {}, spec, work.faults, name));
  }
  append_file_column(file, work.input.rows, columns);
}

Schema FileSet::with_file_column(Schema schema) const {
  if (!options_.file_column) return schema;
  if (schema.find_exactly(*options_.file_column)) {
    refuse("file_column: the files already have a column {}", quote(*options_.file_column));
  }
  schema.add({*options_.file_column, {Kind::string}});
  return schema;
}

void FileSet::append_file_column(size_t file, size_t rows, std::vector<Column>& columns) const {
  if (!options_.file_column) return;
  columns.push_back(repeat(make_text(members_[file].short_name), rows));
}

}  // namespace rowturn
