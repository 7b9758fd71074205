#include <arrow/array/array_base.h>
#include <gmock/gmock.h>
#include <spdlog/sinks/ostream_sink.h>

#include <future>
#include <semaphore>
#include <sstream>
#include <thread>

#include "tests/support/files.hpp"
#include "tests/support/tables.hpp"

namespace rowturn {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kPassThrough =
    R"([{"id": "in", "type": "host_source"}, {"id": "out", "type": "host_sink", "from": "in"}])";
constexpr const char* kDivide = R"([{"id": "in", "type": "host_source"},
    {"id": "d", "type": "derive", "from": "in", "columns": {"n": "12 / n"}},
    {"id": "file", "type": "csv_sink", "from": "d", "path": "out.csv"}])";

std::shared_ptr<arrow::RecordBatchReader> endless(std::atomic<int64_t>& given) {
  return reader_of(numbers(0, 0)->schema(), [&given] { return numbers(1 + given.fetch_add(1000), 1000); });
}

TEST(Embedding, BatchesPassThroughWithoutACopy) {
  const auto given = numbers(0, 100);
  Batches taken;
  package_of(kPassThrough).run({.inputs = {{"in", reader_of(given)}}, .outputs = {{"out", {[&](const auto& batch) {
                                                                                     taken.push_back(batch);
                                                                                   }}}}});
  ASSERT_EQ(taken.size(), 1);
  EXPECT_EQ(taken[0]->column_data(0)->buffers[1]->data(), given->column_data(0)->buffers[1]->data());
}

TEST(Embedding, AHostMayWaitForItsOutputBeforeItGivesMoreInput) {
  for (const size_t threads : {1, 2}) {
    std::binary_semaphore turn(1);
    int64_t next = 0;
    const auto input =
        reader_of(numbers(0, 0)->schema(), [&] { return turn.acquire(), next < 20 ? numbers(next++, 1) : nullptr; });
    const Summary summary = package_of(kPassThrough)
                                .run({.inputs = {{"in", input}},
                                      .outputs = {{"out", {[&](const auto&) { turn.release(); }}}},
                                      .threads = threads});
    EXPECT_EQ(summary.nodes[1].rows_out, 20);
  }
}

TEST(Embedding, OnePackageRunsManyTimesAtOnceEachWithItsOwnSettings) {
  const Package package =
      Package::from_json(Json::parse(R"({"parameters": {"by": 1}, "nodes": [{"id": "in", "type": "host_source"},
      {"id": "d", "type": "derive", "from": "in", "columns": {"n": "n * @by"}},
      {"id": "sum", "type": "aggregate", "from": "d", "keys": [], "columns": {"value": "n", "aggregate": "sum"}}]})"));
  const auto budget = std::make_shared<ThreadBudget>(1);
  std::vector<std::future<Collected>> runs(16);
  for (int by = 0; by < 16; ++by) {
    runs[by] = std::async(std::launch::async, [&, by] {
      Collected sum;
      package.run({.parameters = {{"by", by}},
                   .inputs = {{"in", reader_of(numbers(1, 10'000))}},
                   .outputs = {{"sum", sum.output()}},
                   .budget = budget});
      return sum;
    });
  }
  for (int by = 0; by < 16; ++by) EXPECT_THAT(runs[by].get().rows, ElementsAre(std::to_string(by * 50'005'000)));
}

TEST(Embedding, ARunTakesOnlyTheWorkersThatAreFreeAndGivesThemBack) {
  const auto budget = std::make_shared<ThreadBudget>(2);
  const auto threads_of = [&](const std::function<void()>& meanwhile) {
    return package_of(kPassThrough)
        .run({.inputs = {{"in", reader_of(numbers(0, 1))}},
              .outputs = {{"out", {[&](const auto&) { meanwhile(); }}}},
              .threads = 8,
              .budget = budget})
        .threads;
  };
  size_t inner = 0;
  EXPECT_EQ(threads_of([&] { inner = std::async(std::launch::async, threads_of, [] {}).get(); }), 3);
  EXPECT_EQ(inner, 1);
  EXPECT_EQ(threads_of([] {}), 3);
}

TEST(Embedding, AFailureIsTypedAndLeavesTheNextRunAlone) {
  const TempFolder folder;
  const Package package = package_of(kDivide, folder.path());
  const auto error = thrown_by<RunError>([&] { package.run({.inputs = {{"in", reader_of(numbers(-2, 4))}}}); });
  EXPECT_EQ(error.node, "d");
  EXPECT_EQ(error.code, Code::expression);
  EXPECT_EQ(error.line, 3);
  package.run({.inputs = {{"in", reader_of(numbers(3, 2))}}});
  EXPECT_EQ(read_file(folder / "out.csv"), "n\n4\n3\n");
}

TEST(Embedding, WhatTheHostThrowsOrLeavesOutFailsTheRun) {
  const Package package = package_of(kPassThrough);
  Collected rows;
  const auto broken = reader_of(numbers(0, 0)->schema(),
                                []() -> std::shared_ptr<arrow::RecordBatch> { throw std::runtime_error("planted"); });
  EXPECT_THAT(thrown_by<RunError>([&] {
                package.run({.inputs = {{"in", broken}}, .outputs = {{"out", rows.output()}}});
              }).what(),
              HasSubstr("planted"));
  EXPECT_EQ(thrown_by<PackageError>([&] { package.run({.outputs = {{"out", rows.output()}}}); }).problems.at(0).node,
            "in");
  EXPECT_EQ(thrown_by<PackageError>([&] { package.run({.inputs = {{"in", broken}}}); }).problems.at(0).node, "out");
}

TEST(Embedding, AnErrorOutputCanBePulled) {
  const TempFolder folder;
  const auto reader =
      package_of(kDivide, folder.path()).read("d.error", {.inputs = {{"in", reader_of(numbers(-1, 3))}}});
  EXPECT_EQ(reader->schema()->field(1)->name(), "error_code");
  Collected errors;
  const Batches batches = reader->ToRecordBatches().ValueOrDie();
  for (const auto& batch : batches) errors.add(*batch);
  EXPECT_THAT(errors.rows, ElementsAre(testing::StartsWith("0,expression,n,")));
  EXPECT_EQ(reader->finish().nodes[1].rows_error, 1);
  EXPECT_EQ(read_file(folder / "out.csv"), "n\n-12\n12\n");
}

TEST(Embedding, APulledRunThatFailsEndsWithAnErrorAndNotWithTheEnd) {
  const TempFolder folder;
  const auto reader = package_of(kDivide, folder.path()).read("d", {.inputs = {{"in", reader_of(numbers(-1, 3))}}});
  EXPECT_FALSE(reader->ToRecordBatches().ok());
  EXPECT_EQ(thrown_by<RunError>([&] { reader->finish(); }).line, 2);
  EXPECT_THAT(thrown_by<PackageError>([&] {
                package_of(kDivide).read("e", {.inputs = {{"in", reader_of(numbers(1, 1))}}});
              }).what(),
              HasSubstr("no output \"e\""));
}

TEST(Embedding, AReaderThatIsLeftHoldsBackItsInputAndCommitsNothing) {
  const TempFolder folder;
  std::atomic<int64_t> given = 0;
  auto reader = package_of(kDivide, folder.path()).read("d", {.inputs = {{"in", endless(given)}}, .threads = 2});
  ASSERT_NE(reader->Next().ValueOrDie(), nullptr);
  for (int64_t before = -1; before != given && given < 10'000'000;) {
    before = given;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  EXPECT_LT(given, 1'000'000);
  reader.reset();
  EXPECT_THAT(read_folder(folder.path()), testing::IsEmpty());
}

TEST(Embedding, ARunLogsOnlyToItsOwnLoggerAndReportsItsEnd) {
  std::ostringstream log;
  const auto logger = std::make_shared<spdlog::logger>("host", std::make_shared<spdlog::sinks::ostream_sink_mt>(log));
  logger->set_level(spdlog::level::trace);
  Collected rows;
  Summary last;
  testing::internal::CaptureStderr();
  package_of(kPassThrough)
      .run({.inputs = {{"in", reader_of(numbers(0, 7))}},
            .outputs = {{"out", rows.output()}},
            .logger = logger,
            .progress = [&](const Summary& summary) { last = summary; }});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(log.str(), HasSubstr("batch 0 of in: 7 rows"));
  EXPECT_EQ(last.status, Summary::Status::succeeded);
}

TEST(Plan, GivesTheBoundNodesAndTheOrderOfTheirPipelines) {
  const Plan plan = package_of(R"([{"id": "in", "type": "host_source"},
      {"id": "r", "type": "inline_source", "columns": ["n", "name"], "rows": [[1, "one"]]},
      {"id": "named", "type": "join", "from": "in", "reference": "r", "on": "n"}])")
                        .plan({.inputs = {{"in", reader_of(numbers(0, 3))}}});
  const Plan::Node& join = plan.nodes.back();
  EXPECT_EQ(join.columns.value_or(Schema()).size(), 2);
  EXPECT_EQ(join.row_scope, RowScope::each_row);
  ASSERT_EQ(plan.pipelines.size(), 2);
  EXPECT_EQ(plan.nodes[plan.pipelines[0].steps[0].node].id, "r");
  EXPECT_EQ(plan.pipelines[0].steps[1].action, StepAction::build);
  EXPECT_EQ(plan.pipelines[1].waits_for, std::vector<size_t>{0});
}

TEST(Messages, AHostSpellsTheSettingsAndAValueThatLooksLikeOneStays) {
  const Package package =
      package_of(R"([{"id": "in", "type": "inline_source", "columns": ["day"], "rows": [["set \"format\""]]},
      {"id": "typed", "type": "select", "from": "in", "types": "date"}])");
  const auto as_field = [](std::string_view node, const Setting& setting) {
    return fmt::format("<{}.{}>", node, setting.option);
  };
  const auto error = thrown_by<RunError>([&] { package.run({.spell_setting = as_field}); });
  EXPECT_THAT(
      error.diagnostic.text,
      testing::HasSubstr(R"('set "format"' to date: it is not a date in a usual spelling; set <typed.format> to)"));
}

}  // namespace
}  // namespace rowturn
