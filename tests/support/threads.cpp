// Lets a test that asks for eight threads have them, on any number of cores.

#include "core/runtime/thread_pool.hpp"

#include <gtest/gtest.h>

namespace rowturn {
namespace {

class ManyThreads : public testing::Environment {
  void SetUp() override { allowed_ = allow_threads(std::max<size_t>(default_threads(), 8)); }
  void TearDown() override { allowed_.reset(); }

  std::shared_ptr<void> allowed_;
};

const testing::Environment* const kManyThreads = testing::AddGlobalTestEnvironment(new ManyThreads);

}  // namespace
}  // namespace rowturn
