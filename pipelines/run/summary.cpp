#include <rowturn/summary.hpp>

namespace rowturn {

std::span<const std::string_view> choices(Summary::Status) {
  static constexpr auto kNames = std::to_array<std::string_view>({"running", "succeeded", "failed"});
  return kNames;
}

Json Summary::json() const {
  Json all{{"status", name_of(status)}, {"seconds", seconds}, {"nodes", Json::array()}};
  if (status == Status::failed) all["error"] = error;
  all["warnings"] = Json::array();
  for (const Warning& warning : warnings) {
    all["warnings"].push_back({{"node", warning.node}, {"code", name_of(warning.code)}, {"message", warning.message}});
  }
  for (const NodeSummary& node : nodes) {
    all["nodes"].push_back({{"id", node.id},
                            {"type", node.type},
                            {"rows_in", node.rows_in},
                            {"rows_out", node.rows_out},
                            {"rows_error", node.rows_error},
                            {"rows_ignored", node.rows_ignored},
                            {"rows_dropped", node.rows_dropped},
                            {"lines_skipped", node.lines_skipped},
                            {"seconds", node.seconds},
                            {"serial_seconds", node.serial_seconds},
                            {"peak_bytes", node.peak_bytes},
                            {"scratch_bytes", node.scratch_bytes}});
    for (const FaultSummary& fault : node.faults) all["nodes"].back()["faults"][name_of(fault.code)] = fault.rows;
  }
  return all;
}

}  // namespace rowturn
