#include "components/shared/files/glob.hpp"

#include <glob.h>

#include <charconv>
#include <ranges>

#include "core/base/unicode.hpp"
#include "core/convert/table.hpp"
#include "core/io/output_file.hpp"

namespace rowturn {
namespace {

bool has_wildcard(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    uint8_t byte = 0;
    const bool is_code = text.size() >= 3 && text[0] == '%' &&
                         std::from_chars(&text[1], text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += is_code ? static_cast<char>(byte) : text[0];
    text.remove_prefix(is_code ? 3 : 1);
  }
  return escape_bad_bytes(decoded);
}

std::optional<Partition> partition_of(std::string_view folder) {
  const size_t equals = folder.find('=');
  if (equals == 0 || equals == std::string_view::npos) return std::nullopt;
  Partition partition{percent_decoded(folder.substr(0, equals)), percent_decoded(folder.substr(equals + 1))};
  const std::string_view value = folder.substr(equals + 1);
  if (value.empty() || value == "__HIVE_DEFAULT_PARTITION__" || value == "%00") partition.value.reset();
  return partition;
}

/// `patterns` are the last parts of the glob, from the first that has a wildcard.
GlobMatch match_of(const std::string& path, std::span<const std::filesystem::path> patterns) {
  const std::filesystem::path whole = path;
  const std::vector<std::filesystem::path> parts(whole.begin(), whole.end());
  GlobMatch match{path};
  for (const auto& [part, pattern] : std::views::zip(std::span(parts).last(patterns.size()), patterns)) {
    match.below_fixed_folders += (match.below_fixed_folders.empty() ? "" : "/") + part.string();
    if (&pattern == &patterns.back() || !has_wildcard(pattern.native())) continue;
    if (auto partition = partition_of(part.native())) match.partitions.push_back(std::move(*partition));
  }
  return match;
}

}  // namespace

std::vector<GlobMatch> expand_glob(const InputPath& path, Context& context) {
  const std::filesystem::path written = path.text.substr(path.folder);
  std::error_code unreachable;  // opening it will say why
  if (!has_wildcard(written.native()) || std::filesystem::exists(path.text, unreachable))
    return {{path.text, written.filename()}};

  glob_t found{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only with GLOB_TILDE, or if the host changes the locale meanwhile
  const int status = glob(path.pattern.c_str(), GLOB_MARK | GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> files;
  if (status == 0) files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::ranges::sort(files);

  const auto first_pattern =
      std::ranges::find_if(written, [](const std::filesystem::path& part) { return has_wildcard(part.native()); });
  const std::vector<std::filesystem::path> patterns(first_pattern, written.end());
  std::vector<GlobMatch> matches;
  for (const std::string& file : files) {
    if (file.ends_with('/')) continue;
    if (std::ranges::contains(context.run.files_written, resolve_target(file))) {
      context.log->info("{} matches {}, but is skipped, since this run writes it", printable(file),
                        printable(written.native()));
    } else {
      matches.push_back(match_of(file, patterns));
    }
  }
  if (matches.empty()) fail("no file matches {}", printable(path.text));
  return matches;
}

}  // namespace rowturn
