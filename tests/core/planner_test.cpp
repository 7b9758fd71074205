#include "core/runtime/planner.hpp"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/runtime/gate.hpp"

namespace rowturn {
namespace {

using ::testing::ElementsAre;

constexpr Traits kBuilds{.builds = true};
constexpr Traits kGathers{.streams = false, .drains = true};

class Planning : public testing::Test {
 protected:
  Port add(const std::string& id, std::vector<Port> inputs = {}, Traits traits = {},
           std::optional<Port> reference = {}) {
    graph_.push_back({.id = id, .inputs = std::move(inputs), .reference = reference});
    traits_.push_back(traits);
    return {graph_.size() - 1, 0};
  }

  static Port errors_of(Port port) { return {port.node, 1}; }

  /// Each as its steps, and then what it waits for.
  std::vector<std::string> pipelines() const {
    constexpr auto kActions =
        std::to_array<std::string_view>({"", "learn:", "drain:", "replay:", "", "build:", "spool:"});
    Planner planner(graph_);
    for (size_t node = 0; node < graph_.size(); ++node) planner.set_operator(node, traits_[node], true);
    std::vector<std::string> lines;
    while (const auto pipeline = planner.next()) {
      std::string& line = lines.emplace_back();
      for (const PlannedStep& step : pipeline->steps)
        line += fmt::format("{}{} ", kActions[static_cast<size_t>(step.action)], graph_[step.node].id);
      line += fmt::to_string(pipeline->waits_for);
    }
    EXPECT_TRUE(planner.is_finished());
    return lines;
  }

 private:
  Graph graph_;
  std::vector<Traits> traits_;
};

TEST_F(Planning, TheReferenceIsBuiltFirstThoughAnErrorSinkComesBeforeIt) {
  const Port input = add("in");
  add("rejects", {errors_of(input)});
  const Port reference = add("r");
  add("out", {add("join", {input}, kBuilds, reference)});
  EXPECT_THAT(pipelines(), ElementsAre("r build:join []", "in rejects join out [0]"));
}

TEST_F(Planning, ASurveyAfterAUnionSpoolsItsRowsOnce) {
  const Port first = add("a");
  const Port second = add("b");
  add("pivot", {add("union", {second, first})}, kBuilds);
  EXPECT_THAT(pipelines(), ElementsAre("b union build:pivot spool:pivot []", "a union build:pivot spool:pivot [0]",
                                       "replay:pivot pivot [1]"));
}

TEST_F(Planning, ATableThatJoinsItselfIsSpooled) {
  const Port input = add("in");
  add("join", {input}, kBuilds, input);
  EXPECT_THAT(pipelines(), ElementsAre("in spool:join build:join []", "replay:join join [0]"));
}

TEST_F(Planning, TheErrorRowsOfANodeThatGathersFlowInBothPipelines) {
  const Port sorted = add("sort", {add("in")}, kGathers);
  add("out", {sorted});
  add("rejects", {errors_of(sorted)});
  EXPECT_THAT(pipelines(), ElementsAre("in sort rejects []", "drain:sort out rejects [0]"));
}

TEST_F(Planning, OfTwoInputsThatWaitForEachOtherAFileIsSpooledAndAPipeIsNot) {
  const Port pipe = add("pipe", {}, {.blocks = true});
  const Port file = add("file");
  add("a", {pipe}, kBuilds, file);
  add("b", {file}, {.builds = true, .drains = true}, pipe);
  EXPECT_THAT(pipelines(),
              ElementsAre("file build:a spool:b []", "pipe a build:b [0]", "replay:b b [1]", "drain:b [2]"));
}

TEST(Gate, LetsWaitersThroughByTheirNumbers) {
  Gate<int> gate(3);
  std::array<int, 4> waiters{};
  EXPECT_FALSE(gate.enter(2, waiters[2]));
  EXPECT_EQ(gate.pass(1), nullptr);
  EXPECT_TRUE(gate.enter(0, waiters[0]));
  EXPECT_EQ(gate.pass(0), &waiters[2]);
  EXPECT_FALSE(gate.enter(3, waiters[3]));
  EXPECT_EQ(gate.pass(2), &waiters[3]);
}

}  // namespace
}  // namespace rowturn
