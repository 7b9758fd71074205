#include "core/data/key_index.hpp"

#include <gtest/gtest.h>

#include <random>

namespace rowturn {
namespace {

using Keys = std::vector<std::optional<std::string>>;

Column column_of(const Keys& keys) {
  TextBuilder texts;
  for (const auto& key : keys) key ? texts.add(*key) : texts.add_null();
  return std::move(texts).finish();
}

/// They differ only at their end, which may lie on either side of each word's edge, or only in their length.
Keys random_keys(std::mt19937& random, size_t longest) {
  Keys keys(500);
  for (auto& key : keys) {
    if (random() % 50 == 0) continue;
    key = std::string(random() % longest, '\0');
    if (random() % 4 != 0) key->push_back(static_cast<char>(random() % 100));
  }
  return keys;
}

TEST(KeyIndex, NumbersKeysAsAMapWould) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const size_t longest : {8, 16, 24, 60}) {
    KeyIndex index;
    std::map<std::optional<std::string>, Row> model;
    for (int round = 0; round < 10; ++round) {
      const Keys keys = random_keys(random, longest);
      const Column column = column_of(keys);
      const Rows found = index.find(column);
      for (size_t row = 0; row < keys.size(); ++row)
        ASSERT_EQ(found[row], model.contains(keys[row]) ? model[keys[row]] : kNoRow);

      Rows new_rows;
      const Rows ids = index.insert(HashedKeys(column), row_range(0, keys.size()), new_rows);
      for (size_t row = 0; row < keys.size(); ++row) {
        const auto [entry, is_new] = model.emplace(keys[row], static_cast<Row>(model.size()));
        ASSERT_EQ(ids[row], entry->second);
        ASSERT_EQ(std::ranges::contains(new_rows, static_cast<Row>(row)), is_new);
      }
    }
    EXPECT_EQ(index.size(), model.size());
  }
}

}  // namespace
}  // namespace rowturn
