// What holds for every component. A new one fails here until it has an example below.
#include <gmock/gmock.h>

#include "components/shared/arrow/interchange.hpp"
#include "core/data/gather.hpp"
#include "pipelines/inspect/reference.hpp"
#include "tests/support/files.hpp"
#include "tests/support/tables.hpp"

namespace rowturn {
namespace {

using ::testing::HasSubstr;

/// Options for each type. Transforms and sinks read `in`, which has the columns k, p and v. A file source reads what
/// `writer` wrote.
const Json& examples() {
  static const Json kExamples = Json::parse(R"json({
    "aggregate": {"keys": "p", "columns": [{"value": "v", "aggregate": "sum"}, {"value": "k", "aggregate": "concat_distinct"}]},
    "denormalize": {"keys": "p", "on": "k", "value": "v", "measures": ["k1", "k2", "k40"]},
    "derive": {"columns": {"w": "100 / (v % 9)", "k": "UPPER(k)"}},
    "fill_down": {"columns": ["p", "v"]},
    "filter": {"where": "100 / (v % 9) > 20"},
    "join": {"reference": "names", "on": "p", "kind": "full"},
    "lookup": {"reference": "names", "on": "p"},
    "pivot": {"keys": "k", "on": "p", "values": "v", "columns": ["a", "b", null]},
    "select": {"columns": ["v", "k"], "types": {"k": "string(2)"}},
    "sort": {"by": [{"column": "p", "descending": true}, "v"], "distinct": true},
    "split": {"cases": {"even": "v % 2 == 0"}},
    "union": {"from": ["in", "names"]},
    "unpivot": {"columns": ["k", "p"], "nulls": "drop"},

    "arrow_sink": {"path": "file"}, "csv_sink": {"path": "file"}, "jsonl_sink": {"path": "file"}, "parquet_sink": {"path": "file"},
    "host_sink": {},

    "arrow_source": {"writer": {"type": "arrow_sink"}, "path": "file"},
    "csv_source": {"writer": {"type": "csv_sink"}, "path": "file", "types": {"k": "string(2)"}},
    "fixed_width_source": {"writer": {"type": "csv_sink"}, "path": "file", "columns": [{"name": "k", "width": 8}]},
    "jsonl_source": {"writer": {"type": "jsonl_sink"}, "path": "file", "types": {"k": "string(2)"}},
    "parquet_source": {"writer": {"type": "parquet_sink"}, "path": "file", "types": {"k": "string(2)"}},
    "inline_source": {"columns": ["k"], "rows": [[1], ["x"], [null]], "types": {"k": "int32"}},
    "host_source": {},

    "excel_source": "tests/formats, with workbooks from another program",
    "odbc_source": "tests/databases",
    "odbc_sink": "tests/databases"
  })json");
  return kExamples;
}

/// With `awkward`, the same rows as a slice of longer arrays, and the texts as dictionaries.
std::shared_ptr<arrow::RecordBatch> example_rows(size_t rows, bool awkward) {
  const size_t lead = awkward ? 5 : 0;
  TextBuilder keys;
  TextBuilder pivots;
  RawVector<int64_t> values;
  Mask valid;
  for (size_t place = 0; place < lead + rows; ++place) {
    const size_t row = place < lead ? 999 : place - lead;
    keys.add("k" + std::to_string(row / 5));
    row % 7 == 3 ? pivots.add_null() : pivots.add(std::string(1, "abc"[row % 3]));
    values.push_back(static_cast<int64_t>(row * 37 % 101));
    valid.push_back(row % 11 == 0 ? 0 : 1);
  }
  const Type text{.kind = Kind::string,
                  .foreign = awkward ? from_arrow(arrow::dictionary(arrow::int32(), arrow::utf8())).foreign : nullptr};
  const Batch batch{
      {std::move(keys).finish(), std::move(pivots).finish(), make_column({Kind::int64}, std::move(values), valid)},
      lead + rows};
  return export_batch(batch, to_arrow(Schema({{"k", text}, {"p", text}, {"v", {Kind::int64}}})))
      ->Slice(static_cast<int64_t>(lead));
}

struct Outcome {
  Collected regular;
  Collected errors;
  NodeSummary counts;
};

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { ASSERT_TRUE(examples().contains(GetParam())) << "add an example of " << GetParam(); }

  static bool is_source() { return standard_components().find(GetParam()).inputs == Inputs::none; }
  static bool tested_elsewhere() { return examples()[GetParam()].is_string(); }

  Package package(const Json& more = Json::object()) const {
    Json node{{"id", "it"}, {"type", GetParam()}};
    if (!is_source()) node["from"] = "in";
    if (!tested_elsewhere()) node.update(examples()[GetParam()]);
    node.erase("writer");
    node.update(more);
    const Json names = Json::parse(
        R"({"id": "names", "type": "inline_source", "columns": ["p", "name"], "rows": [["a", "A"], ["b", null]]})");
    return Package::from_json({{"nodes", {node, names, {{"id", "in"}, {"type", "host_source"}}}}}, folder.path());
  }

  RunOptions connected(RunOptions options, const std::shared_ptr<arrow::RecordBatch>& rows, Outcome& outcome) const {
    options.inputs["in"] = reader_of(rows);
    if (GetParam() == "host_source") options.inputs["it"] = reader_of(rows);
    options.outputs = {{"it", outcome.regular.output()}, {"it.error", outcome.errors.output()}};
    return options;
  }

  Outcome run(const RunOptions& options, size_t count = 500, bool awkward = false) const {
    const auto rows = example_rows(count, awkward);
    if (Json writer = examples()[GetParam()].value("writer", Json()); !writer.is_null()) {
      writer.update({{"id", "out"}, {"from", "in"}, {"path", "file"}});
      Package::from_json({{"nodes", {writer, {{"id", "in"}, {"type", "host_source"}}}}}, folder.path())
          .run({.inputs = {{"in", reader_of(rows)}}});
    }
    Outcome outcome;
    outcome.counts = package().run(connected(options, rows, outcome)).nodes.at(0);
    return outcome;
  }

  TempFolder folder;
};

/// Those that can run without another program.
class Behaviour : public Conformance {};

std::vector<std::string> component_types(bool all) {
  std::vector<std::string> types;
  const Registry registry = standard_components();
  for (const auto& entry : registry.entries()) {
    if (all || !examples().value(entry.first, Json()).is_string()) types.push_back(entry.first);
  }
  return types;
}

const auto kByType = [](const auto& test) { return test.param; };
INSTANTIATE_TEST_SUITE_P(Components, Conformance, testing::ValuesIn(component_types(true)), kByType);
INSTANTIATE_TEST_SUITE_P(Components, Behaviour, testing::ValuesIn(component_types(false)), kByType);

TEST_P(Conformance, ExplainsItselfAndEachOption) {
  const Registry registry = standard_components();
  EXPECT_THAT(registry.find(GetParam()).summary, testing::EndsWith("."));
  const Json schema = options_schema(registry.find(GetParam()));
  for (const Json& option : schema["properties"])
    EXPECT_THAT(option["description"].get<std::string>(), testing::EndsWith("."));
}

TEST_P(Conformance, OffersTheNearestOptionForAMisspeltOne) {
  const auto error = thrown_by<PackageError>([&] { package({{"on_eror", "ignore"}}).validate(); });
  EXPECT_THAT(error.what(), HasSubstr(R"(node "it": there is no option "on_eror"; did you mean "on_error"?)"));
}

TEST_P(Behaviour, GivesTheSameRowsWhateverTheThreadsBatchesMemoryAndLayout) {
  const Outcome usual = run({});
  ASSERT_FALSE(usual.regular.rows.empty());
  for (const size_t batch_rows : {1, 3, 64}) {
    const Outcome other =
        run({.threads = batch_rows, .memory = batch_rows * 1024, .batch_rows = batch_rows}, 500, batch_rows != 3);
    EXPECT_EQ(other.regular.rows, usual.regular.rows) << batch_rows;
    EXPECT_EQ(other.errors.rows, usual.errors.rows) << batch_rows;
  }
}

TEST_P(Behaviour, CountsWhatItGives) {
  const Outcome outcome = run({});
  const NodeSummary& counts = outcome.counts;
  EXPECT_EQ(counts.rows_out, outcome.regular.rows.size());
  EXPECT_EQ(counts.rows_error, outcome.errors.rows.size());
  const bool groups = GetParam() == "pivot" || GetParam() == "denormalize" || GetParam() == "aggregate";
  const size_t growth = GetParam() == "unpivot" ? 2 : 1;
  if (!groups) {
    EXPECT_EQ(counts.rows_in * growth, counts.rows_out + counts.rows_error + counts.rows_dropped);
  }
  ASSERT_GT(outcome.errors.names.size(), 5);
  EXPECT_THAT(std::span(outcome.errors.names).last(5),
              testing::ElementsAre("error_code", "error_column", "error_message", "error_node", "error_line"));
}

TEST_P(Behaviour, KeepsItsColumnsWithoutRows) {
  if (GetParam() == "jsonl_source") {
    EXPECT_THAT(thrown_by<RunError>([&] { run({}, 0); }).what(), HasSubstr("no columns"));
  } else {
    EXPECT_EQ(run({}, 0).regular.names, run({}).regular.names);
  }
}

TEST_P(Behaviour, WritesNothingWhenItIsChecked) {
  if (is_source()) run({});
  const FolderContents before = read_folder(folder.path());
  Outcome outcome;
  package().validate(connected({}, example_rows(5, false), outcome));
  EXPECT_EQ(read_folder(folder.path()), before);
  EXPECT_EQ(outcome.regular, Collected());
}

}  // namespace
}  // namespace rowturn
