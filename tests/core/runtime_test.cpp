// The runtime, with nodes that stall, finish out of order and throw.
#include <gmock/gmock.h>

#include <numeric>
#include <set>
#include <thread>

#include "pipelines/inspect/report.hpp"
#include "tests/support/files.hpp"
#include "tests/support/tables.hpp"

namespace rowturn {
namespace {

using ::testing::HasSubstr;
using namespace std::chrono_literals;

enum class Step : uint8_t { process, in_order, complete };
using Hook = std::function<void(Step, int64_t first_number, Work&)>;

/// Passes numbers on, and calls its hook in each step.
class Hooked : public Component {
 public:
  explicit Hooked(Hook hook) : hook_(std::move(hook)) {}
  void declare(Options& /*options*/) override {}

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    struct Calling : Operator {
      Calling() : Operator({.ordered = true}) {}
      Hook hook;
      void call(Step step, Work& work) const {
        if (!work.last) hook(step, values_of<int64_t>(work.input.columns[0])[0], work);
      }
      void process(Work& work) const override { call(Step::process, work); }
      void in_order(Work& work) override { call(Step::in_order, work); }
      void complete(Work& work) const override {
        call(Step::complete, work);
        work.emit(work.input.columns);
      }
    };
    auto calling = std::make_unique<Calling>();
    calling->hook = hook_;

    calling->outputs = {binding.input()};
    return calling;
  }

 private:
  Hook hook_;
};

/// Gives each number as often as it says, one row for each `resume`, and has lanes that note what they saw.
class Repeating : public Component {
 public:
  using Seen = std::array<std::vector<int64_t>, 4>;

  explicit Repeating(Seen* seen) : seen_(seen) {}
  void declare(Options& /*options*/) override {}

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    struct Repeater : Stateful<int64_t> {
      explicit Repeater(Seen& of_lanes) : Stateful({.lanes = of_lanes.size()}), seen(of_lanes) {}
      static int64_t number(const Work& work) { return values_of<int64_t>(work.input.columns[0])[0]; }
      void process(Work& work, int64_t& left) const override { left = number(work); }
      void in_lane(const Work& work, int64_t& /*left*/, size_t lane) override {
        std::this_thread::sleep_for((number(work) + lane) % 7 == 0 ? 200us : 0us);
        seen[lane].push_back(number(work));
      }
      void complete(Work& work, int64_t& left) const override { resume(work, left); }
      void resume(Work& work, int64_t& left) const override {
        if (left > 0) work.outputs[0] = work.input;
        work.has_more = --left > 0;
      }
      Seen& seen;
    };
    auto repeater = std::make_unique<Repeater>(*seen_);
    repeater->outputs = {binding.input()};
    return repeater;
  }

 private:
  Seen* seen_;
};

class Runtime : public testing::TestWithParam<size_t> {
 protected:
  /// Runs `count` numbers, one in each batch, from `in` through `nodes`.
  Summary run(const std::string& nodes, const Hook& hook, int64_t count = 200) {
    Registry registry = standard_components();
    registry.add<Hooked>("hooked", Inputs::one, "For tests.", hook);
    registry.add<Repeating>("repeating", Inputs::one, "For tests.", &seen);
    options.threads = GetParam();
    options.batch_rows = 1;
    options.inputs.emplace("in", reader_of(numbers(0, count)));
    return package_of(R"([{"id": "in", "type": "host_source"}, )" + nodes + "]", folder.path(), registry).run(options);
  }

  static std::vector<std::string> counting(int count) {
    std::vector<std::string> rows(count);
    for (int n = 0; n < count; ++n) rows[n] = std::to_string(n);
    return rows;
  }

  static constexpr const char* kToFile =
      R"({"id": "h", "type": "hooked", "from": "in"}, {"id": "out", "type": "csv_sink", "from": "h", "path": "out.csv"})";

  TempFolder folder;
  RunOptions options;
  Collected collected;
  Repeating::Seen seen;
};

INSTANTIATE_TEST_SUITE_P(Threads, Runtime, testing::Values(1, 2, 8), testing::PrintToStringParamName());

TEST_P(Runtime, BatchesThatFinishOutOfOrderComeOutInOrder) {
  options.outputs["b"] = collected.output();
  run(R"({"id": "a", "type": "hooked", "from": "in"}, {"id": "b", "type": "hooked", "from": "a"})",
      [&](Step step, int64_t n, Work&) {
        if (step != Step::in_order) std::this_thread::sleep_for(n * 7919 % 5 == 0 ? 400us : 0us);
      });
  EXPECT_EQ(collected.rows, counting(200));
}

TEST_P(Runtime, EveryThreadThatWasAskedForWorks) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  const auto all_have_come = [&] {
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    return threads.size() >= GetParam();
  };
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  run(kToFile, [&](Step step, int64_t, Work&) {
    while (step == Step::process && !all_have_come() && std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(1ms);
  });
  EXPECT_GE(threads.size(), GetParam());
}

TEST_P(Runtime, ResumedOutputKeepsItsOrderAndEachLaneSeesAllOfIt) {
  options.outputs["b"] = collected.output();
  const Summary summary = run(R"({"id": "b", "type": "repeating", "from": "in"})", {}, 90);
  std::vector<std::string> repeated;
  for (int n = 0; n < 90; ++n) repeated.insert(repeated.end(), n, std::to_string(n));
  EXPECT_EQ(collected.rows, repeated);
  EXPECT_EQ(summary.nodes[1].rows_in, 90);
  EXPECT_EQ(summary.nodes[1].rows_out, repeated.size());
  std::vector<int64_t> all(90);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_THAT(seen, testing::Each(all));
}

TEST_P(Runtime, AFailureAmidResumedOutputEndsTheRun) {
  const auto error = thrown_by<RunError>([&] {
    run(R"({"id": "b", "type": "repeating", "from": "in"}, {"id": "h", "type": "hooked", "from": "b"})",
        [](Step, int64_t n, Work&) {
          if (n >= 80) throw std::out_of_range(fmt::format("planted at {}", n));
        });
  });
  EXPECT_THAT(error.what(), HasSubstr("planted at 80"));
}

TEST_P(Runtime, AStalledSinkHoldsBackTheSource) {
  std::atomic<int64_t> started = 0;
  int64_t written = 0;
  int64_t most_ahead = 0;
  options.outputs["h"] = {[&](const auto& /*batch*/) {
    if (written % 50 == 0) std::this_thread::sleep_for(20ms);
    most_ahead = std::max(most_ahead, started - ++written);
  }};
  run(R"({"id": "h", "type": "hooked", "from": "in"})",
      [&](Step step, int64_t, Work&) { started += step == Step::process ? 1 : 0; });
  EXPECT_EQ(written, 200);
  EXPECT_LE(most_ahead, 2 * GetParam() + 1);
}

TEST_P(Runtime, AnOutputThatSeveralReadIsComputedOnce) {
  std::atomic<int> calls = 0;
  options.outputs["both"] = collected.output();
  run(R"({"id": "h", "type": "hooked", "from": "in"}, {"id": "both", "type": "union", "from": ["h", "h"]})",
      [&](Step step, int64_t, Work&) { calls += step == Step::process ? 1 : 0; });
  EXPECT_EQ(calls, 200);
  ASSERT_EQ(collected.rows.size(), 400);
  EXPECT_EQ(std::vector(collected.rows.begin() + 200, collected.rows.end()), counting(200));
}

TEST_P(Runtime, AThrowInAnyStepFailsTheRunAndKeepsTheOldFile) {
  write_file(folder / "out.csv", "old");
  for (const Step failing : {Step::process, Step::in_order, Step::complete}) {
    options.inputs.clear();
    const auto error = thrown_by<RunError>([&] {
      run(kToFile, [&](Step step, int64_t n, Work&) {
        if (step == failing && n == 77) throw std::out_of_range("planted");
      });
    });
    EXPECT_EQ(error.node, "h");
    EXPECT_THAT(error.what(), HasSubstr("planted"));
    EXPECT_EQ(read_folder(folder.path()), (FolderContents{{"out.csv", "old"}}));
  }
}

TEST_P(Runtime, TheEarliestBadRowIsReportedThoughALaterOneIsFoundFirst) {
  const auto error = thrown_by<RunError>([&] {
    run(kToFile, [&](Step step, int64_t n, Work& work) {
      if (step != Step::process || n < 50) return;
      if (n == 50) std::this_thread::sleep_for(20ms);
      work.faults.add(0, Code::rejected, "n", [] { return "planted"; });
    });
  });
  EXPECT_EQ(error.code, Code::rejected);
  EXPECT_EQ(error.line, 51);
}

TEST_P(Runtime, AStopEndsTheRunSoonAndCommitsNothing) {
  std::stop_source stop;
  std::atomic<int64_t> furthest = 0;
  options.stop = stop.get_token();
  const auto error = thrown_by<RunError>([&] {
    run(
        kToFile,
        [&](Step, int64_t n, Work&) {
          furthest = n;
          if (n == 10) stop.request_stop();
        },
        10'000);
  });
  EXPECT_EQ(error.cause, RunError::Cause::cancelled);
  EXPECT_LT(furthest, 50);
  EXPECT_THAT(read_folder(folder.path()), testing::IsEmpty());
}

TEST_P(Runtime, TheReportNamesTheOneSlowNodeOfAFusedChain) {
  const Summary summary = run(
      R"({"id": "a", "type": "select", "from": "in"}, {"id": "b", "type": "filter", "from": "a", "where": "n >= 0"},
                                 {"id": "h", "type": "hooked", "from": "b"}, {"id": "c", "type": "select", "from": "h"})",
      [](Step step, int64_t, Work&) { std::this_thread::sleep_for(step == Step::process ? 50ms : 0ms); }, 6);
  EXPECT_THAT(html_report(summary), HasSubstr(R"(<b id="slowest">h</b>)"));
}

#ifndef NDEBUG
TEST(Assertions, ReadingAPrunedColumnFails) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(Texts(take(make_pruned(3), Rows(2, 0))), "is_pruned");
}
#endif

#ifdef __SANITIZE_THREAD__
TEST_P(Runtime, ThreadSanitizerStillReportsARaceInABody) {
  if (GetParam() == 1) GTEST_SKIP() << "a race takes two threads";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int unguarded = 0;
  const auto race = [&] {
    run(R"({"id": "h", "type": "hooked", "from": "in"})", [&](Step step, int64_t, Work&) {
      if (step != Step::process) return;
      std::this_thread::sleep_for(1ms);
      ++unguarded;
    });
    std::_Exit(1);
  };
  EXPECT_DEATH(race(), "ThreadSanitizer: data race");
}
#endif

}  // namespace
}  // namespace rowturn
