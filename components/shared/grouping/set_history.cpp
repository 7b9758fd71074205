#include "components/shared/grouping/set_history.hpp"

#include <xxhash.h>

#include <bit>

namespace rowturn {
namespace {

constexpr size_t kSetsInBlock = 1 << 15;
constexpr size_t kSetsInMemory = 1 << 17;

/// Ascending and descending, by bytes and by length first (as numbers in undeclared text are).
unsigned orders_between(std::string_view above, std::string_view key) {
  const bool ascends = above < key;
  const bool grows = above.size() == key.size() ? ascends : above.size() < key.size();
  return (ascends ? 1U : 2U) | (grows ? 4U : 8U);
}

}  // namespace

SetHistory::Keys::Keys(Column encoded, Origins origins)
    : encoded_(std::move(encoded)),
      texts_(encoded_),
      origins_(std::move(origins)),
      fingerprints_(texts_.size()),
      orders_(~0U) {
  for (size_t set = 0; set < texts_.size(); ++set) {
    fingerprints_[set] = std::bit_cast<UInt128>(XXH3_128bits(texts_[set].data(), texts_[set].size()));
    if (set > 0 && orders_ != 0) orders_ &= orders_between(texts_[set - 1], texts_[set]);
  }
}

void SetHistory::add(const Keys& keys, std::optional<std::string_view> before) {
  const bool continues = before == keys.first();
  orders_ &= keys.orders_ & (before && !continues ? orders_between(*before, keys.first()) : ~0U);
  for (size_t set = continues ? 1 : 0; set < keys.fingerprints_.size(); ++set) {
    fingerprints_.push_back(keys.fingerprints_[set]);
    origins_.push_back(keys.origins_[set]);
    if (origins_.size() < kSetsInBlock) continue;
    const Batch block = take_recent();
    // Most unsorted input shows itself at once.
    if (blocks_.empty() && orders_ == 0) fail_for(find_return(block));
    blocks_.push_back(spool_.spill(block));
  }
}

Batch SetHistory::take_recent() {
  const size_t sets = origins_.size();
  return {{make_column(Type::decimal(kMaxPrecision, 0), std::exchange(fingerprints_, {}))},
          sets,
          Origins(std::exchange(origins_, {}))};
}

void SetHistory::finish() {
  if (orders_ != 0) return;
  if (blocks_.empty()) return fail_for(find_return(take_recent()));
  blocks_.push_back(spool_.spill(take_recent()));
  fail_for(find_return(std::move(blocks_), 0));
}

std::optional<SetHistory::Return> SetHistory::find_return(Partitioner::Partition blocks, unsigned round) {
  size_t sets = 0;
  for (const SpooledBatch& block : blocks) sets += block.rows();
  if (sets == 0) return std::nullopt;
  // Six bits divide each round. A partition that stays large for long holds one key many times over.
  constexpr unsigned kMostRounds = 5;
  if (sets <= kSetsInMemory || round == kMostRounds) {
    std::vector<Batch> loaded;
    for (size_t held = 0; held < kSetsInMemory && loaded.size() < blocks.size(); held += loaded.back().rows) {
      loaded.push_back(blocks[loaded.size()].load());
    }
    return find_return(Batch::concatenate(loaded));
  }
  Partitioner partitioner(Partitioner::kFanOut, spool_, context_.run);
  for (; !blocks.empty(); blocks.pop_front()) {
    const Batch block = blocks.front().load();
    std::vector<Rows> rows(Partitioner::kFanOut);
    Row row = 0;
    for (const UInt128 print : values_of<UInt128>(block.columns[0]))
      rows[(print >> (64 + 6 * round)) % rows.size()].push_back(row++);
    partitioner.add(block, rows);
  }
  std::vector<Partitioner::Partition> parts = partitioner.finish();
  std::vector<std::optional<Return>> found(parts.size());
  context_.run.parallel_for(parts.size(),
                            [&](size_t part) { found[part] = find_return(std::move(parts[part]), round + 1); });
  std::erase(found, std::nullopt);
  return found.empty() ? std::nullopt : std::ranges::min(found);
}

std::optional<SetHistory::Return> SetHistory::find_return(const Batch& sets) {
  const std::span<const UInt128> prints = values_of<UInt128>(sets.columns[0]);
  Rows table(std::bit_ceil(2 * sets.rows + 1), kNoRow);
  const size_t mask = table.size() - 1;
  for (size_t set = 0; set < sets.rows; ++set) {
    size_t at = static_cast<size_t>(prints[set]) & mask;
    for (; table[at] != kNoRow; at = (at + 1) & mask) {
      if (prints[table[at]] == prints[set]) return Return{sets.origins[set], sets.origins[table[at]]};
    }
    table[at] = static_cast<Row>(set);
  }
  return std::nullopt;
}

void SetHistory::fail_for(std::optional<Return> found) const {
  if (!found) return;
  RunError error(
      diagnose("{}: the set key of line {} comes back after other keys; sort the input by the keys, or set {}",
               context_.run.origins.describe(found->again), line_of(found->first), Setting{"input", R"("unsorted")"}));
  error.line = line_of(found->again);
  throw RunError(error);
}

}  // namespace rowturn
