#include "pipelines/run/file_nodes.hpp"

#include <fnmatch.h>

#include "components/shared/files/codecs.hpp"
#include "core/base/unicode.hpp"
#include "core/io/output_file.hpp"

namespace rowturn {

Json node_for_file(const std::string& path, std::string_view role) {
  static const std::map<std::string, std::string> kFormats{
      {".parquet", "parquet"}, {".pq", "parquet"}, {".arrow", "arrow"}, {".arrows", "arrow"},
      {".feather", "arrow"},   {".ipc", "arrow"},  {".jsonl", "jsonl"}, {".ndjson", "jsonl"},
      {".xlsx", "excel"},      {".xlsm", "excel"}, {".xls", "excel"}};
  const std::filesystem::path file = path;
  const std::string ending = fold_case((compression_of(path) ? file.stem() : file).extension().string());
  const std::string format = kFormats.contains(ending) ? kFormats.at(ending) : "csv";
  if (role == "sink" && (format == "excel" || ending == ".json"))
    refuse("rowturn does not write {} files; use .csv, .tsv, .jsonl, .parquet or .arrow", ending);
  Json node{{"type", fmt::format("{}_{}", format, role)}, {"path", path}};
  if (role == "sink" && ending == ".tsv") node["delimiter"] = "\t";
  return node;
}

void claim_file(Session& session, const std::string& file) {
  const std::filesystem::path target = file == "-" ? "-" : resolve_target(file);
  const auto names_it = [&](const std::string& read) {
    return fnmatch(resolve_target(read).c_str(), target.c_str(), FNM_PATHNAME) == 0 || resolve_target(read) == target;
  };
  const auto reads_it = [&](const GraphNode& node) { return std::ranges::any_of(node.files_read, names_it); };
  std::vector<std::filesystem::path>& written = session.run().files_written;
  if (std::ranges::count(written, target) > 0 || std::ranges::any_of(session.graph(), reads_it))
    refuse("the run already reads or writes {}", file);
  written.push_back(target);
}

}  // namespace rowturn
