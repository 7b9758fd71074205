// The spool and the sorter by themselves, with room for everything and with hardly any.

#include <gtest/gtest.h>

#include <random>
#include <ranges>

#include "components/shared/sorting/sorter.hpp"
#include "core/convert/keys.hpp"
#include "core/runtime/thread_pool.hpp"
#include "tests/support/files.hpp"

namespace rowturn {
namespace {

class Spilling : public testing::TestWithParam<size_t> {
 protected:
  Spilling() {
    run.memory_limit = GetParam();
    run.scratch = folder.path();
    run.threads = 4;
    run.workers = &pool;
    run.log = std::make_shared<spdlog::logger>("");
    context.emplace(run, "node", ErrorPolicy());
  }

  static bool spills() { return GetParam() != SIZE_MAX; }

  static Batch numbers_from(int64_t first, size_t rows) {
    return {{Origins(first).column(rows)}, rows, Origins(first)};
  }

  /// The numbers in the first column of all that a source gives.
  static std::vector<int64_t> read_all(Source& source) {
    std::vector<int64_t> numbers;
    while (true) {
      Work work;
      work.outputs.resize(1);
      if (!source.cut(work, {.rows = 777, .bytes = 1 << 20})) return numbers;
      source.process(work);
      const Batch& batch = work.outputs[0];
      EXPECT_LE(batch.rows, 777);
      EXPECT_EQ(batch.origins[0], values_of<int64_t>(batch.columns[0])[0]);
      numbers.append_range(values_of<int64_t>(batch.columns[0]));
    }
  }

  TempFolder folder;
  ThreadPool pool{4, nullptr};
  rowturn::Run run;
  std::optional<Context> context;
};

INSTANTIATE_TEST_SUITE_P(Memory, Spilling, testing::Values(SIZE_MAX, 1 << 10));

TEST_P(Spilling, ASpoolGivesItsRowsBackAndThenHoldsNothing) {
  {
    Spool spool(*context);
    std::deque<SpooledBatch> batches;
    for (int64_t first = 0; first < 20'000; first += 2000) batches.push_back(spool.store(numbers_from(first, 2000)));
    EXPECT_EQ(context->scratch_bytes > 0, spills());
    EXPECT_EQ(run.memory.used() >= 20'000 * sizeof(int64_t), !spills());
    EXPECT_TRUE(read_folder(folder.path()).empty());
    Replay replay(std::move(batches));
    EXPECT_TRUE(std::ranges::equal(read_all(replay), std::views::iota(0, 20'000)));
  }
  EXPECT_EQ(run.memory.used(), 0);
}

TEST_P(Spilling, TheSorterIsStable) {
  constexpr size_t kRows = 20'000;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<int64_t> keys(10 * kRows);
  std::ranges::generate(keys, [&] { return random() % 3 == 0 ? 0 : static_cast<int64_t>(random() % 1000) - 500; });
  Sorter sorter(*context);
  for (size_t first = 0; first < keys.size(); first += kRows) {
    Batch batch = numbers_from(static_cast<int64_t>(first), kRows);
    const KeyPart key{make_values(RawVector<int64_t>(std::span<const int64_t>(keys).subspan(first, kRows))),
                      {Kind::int64}};
    batch.columns.push_back(encode_keys({&key, 1}, kRows));
    sorter.add(std::move(batch));
  }
  const auto sorted = sorter.read([](const Sorter::Slice& slice, Work& work) { work.outputs[0] = slice.rows(); });
  auto expected = std::ranges::to<std::vector>(std::views::iota(int64_t{0}, std::ssize(keys)));
  std::ranges::stable_sort(expected, {}, [&](int64_t row) { return keys[row]; });
  EXPECT_TRUE(read_all(*sorted) == expected);
  EXPECT_EQ(context->scratch_bytes > 0, spills());
}

}  // namespace
}  // namespace rowturn
