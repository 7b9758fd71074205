#include "tools/fuzz/fuzzing.hpp"

#include <arrow/array/array_base.h>
#include <arrow/table.h>
#include <sys/mman.h>
#include <unistd.h>

#include <rowturn.hpp>

#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

void require(bool holds, std::string_view what) {
  if (holds) return;
  fmt::print(stderr, "broken: {}\n", what);
  std::abort();
}

Registry components(std::string_view reads_with) {
  Registry registry;
  for (const auto add :
       {add_aggregate, add_denormalize, add_derive, add_fill_down, add_filter, add_host_sink, add_inline_source,
        add_lookup, add_pivot, add_select, add_sort, add_split, add_union, add_unpivot}) {
    add(registry);
  }
  if (reads_with == "csv_source") add_csv_source(registry);
  if (reads_with == "fixed_width_source") add_fixed_width_source(registry);
  if (reads_with == "jsonl_source") add_jsonl_source(registry);
  return registry;
}

/// A file in memory that holds `bytes` until the next call.
std::string file_of(std::string_view bytes) {
  static const int file = memfd_create("input", MFD_CLOEXEC);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes), "no input file");
  return fmt::format("/proc/self/fd/{}", file);
}

struct Output {
  std::shared_ptr<arrow::Schema> schema;
  arrow::RecordBatchVector batches;

  HostOutput taker() {
    return {[this](const auto& batch) {
              const arrow::Status status = batch->ValidateFull();
              require(status.ok(), status.message());
              batches.push_back(batch);
            },
            [this](const auto& columns) { schema = columns; }};
  }

  std::shared_ptr<arrow::Table> table() const { return arrow::Table::FromRecordBatches(schema, batches).ValueOrDie(); }
};

struct Outcome {
  bool refused = false;
  std::optional<Summary> summary;
  std::array<Output, 2> outputs;
};

Outcome run(const Package& package, const std::string& id, size_t batch_rows) {
  Outcome outcome;
  RunOptions options{.threads = 1, .memory = size_t{256} << 20U, .batch_rows = batch_rows};
  options.outputs = {{id, outcome.outputs[0].taker()}, {id + ".error", outcome.outputs[1].taker()}};
  try {
    outcome.summary = package.run(options);
  } catch (const PackageError&) {
    outcome.refused = true;
  } catch (const RunError& error) {
    // The runtime passes on what a library threw, which no input should bring about.
    for (const std::string_view sign : {"internal error", "json.exception", "basic_string", "optional", "vector::"})
      require(std::string_view(error.what()).find(sign) == std::string_view::npos || error.code, error.what());
  }
  return outcome;
}

std::optional<Summary> compare(const Json& json, const std::string& id, std::string_view reads_with) {
  const Package package = Package::from_json(json, {}, components(reads_with));
  const Outcome whole = run(package, id, 0);
  if (whole.refused) return std::nullopt;
  const Outcome by_row = run(package, id, 1);
  require(whole.summary.has_value() == by_row.summary.has_value(), "the batch size decides whether the run fails");
  if (!whole.summary || !by_row.summary) return std::nullopt;
  const auto counts = [](const NodeSummary& node) {
    return std::array{node.rows_in, node.rows_out, node.rows_error, node.rows_ignored, node.rows_dropped};
  };
  require(std::ranges::equal(whole.summary->nodes, by_row.summary->nodes, {}, counts, counts),
          "the batch size changes the counts");
  const std::string text = fold_case(json.dump());
  if (text.find("getdate") != std::string::npos || text.find("getutcdate") != std::string::npos) return whole.summary;
  for (size_t output = 0; output < whole.outputs.size(); ++output) {
    const auto ours = whole.outputs[output].table();
    const auto theirs = by_row.outputs[output].table();
    if (ours->Equals(*theirs, arrow::EqualOptions::Defaults().nans_equal(true))) continue;
    require(false, fmt::format("the batch size changes\n{}\nto\n{}", ours->ToString(), theirs->ToString()));
  }
  return whole.summary;
}

}  // namespace

void choose(std::string_view& input, Json& node, const char* name, const Json& choices) {
  if (input.empty()) return;
  const size_t pick = static_cast<uint8_t>(input[0]) % (choices.size() + 1);
  input.remove_prefix(1);
  if (pick > 0) node[name] = choices[pick - 1];
}

void run_both_ways(const Json& package, const std::string& id) { compare(package, id, {}); }

void read_both_ways(Json source, std::string_view bytes) {
  source.update({{"id", "in"}, {"path", file_of(bytes)}, {"max_errors", "100%"}});
  const auto summary = compare({{"nodes", {source}}}, "in", source["type"].get<std::string>());
  if (!summary) return;
  const NodeSummary& node = summary->nodes[0];
  require(node.rows_in == node.rows_out + node.rows_error + node.rows_dropped, "a row is not counted");
}

}  // namespace rowturn

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rowturn::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
