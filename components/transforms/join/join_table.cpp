#include "components/transforms/join/join_table.hpp"

#include <numeric>

namespace rowturn {
namespace {

constexpr size_t kPieceBytes = size_t{2} << 20U;
constexpr size_t kMostPairs = 1 << 17;
/// With no reference row wider than this, pieces are bounded by their number of rows alone.
constexpr size_t kNarrowRow = 512;

size_t longest_value(const Column& column) {
  if (!holds_text(column)) return byte_size(column) / std::max<size_t>(length(column), 1);
  const Texts texts(column);
  size_t longest = 0;
  for (size_t entry = 0; entry < texts.entries; ++entry) longest = std::max(longest, texts.entry(entry).size());
  return longest;
}

}  // namespace

JoinTable::Chunk::Chunk(const Batch& reference_rows, const JoinPlan& plan)
    : rows(reference_rows),
      keys(plan.keys_of(rows, JoinPlan::Side::reference)),
      bounds(RangeIndex::bounds_of(rows, plan)) {
  Usage needed(plan.reference.size());
  plan.mark_read(JoinPlan::Side::reference, needed);
  needed.resize(rows.columns.size(), true);
  for (size_t column = 0; column < needed.size(); ++column) {
    rows.columns[column] = needed[column] ? compact(rows.columns[column]) : make_pruned(rows.rows);
  }
  for (const Picked& added : plan.added) widest_row += longest_value(rows.columns[added.column]);

  Mask has_key(rows.rows, 1);
  for (const JoinPlan::Key& key : plan.keys) {
    if (!plan.nulls_match)
      std::ranges::transform(has_key, valid_mask(rows.columns[key.reference]), has_key.begin(), std::bit_and());
  }
  matchable = rows_where(has_key);
}

JoinTable::JoinTable(const JoinPlan& plan, Context& context) : plan_(plan), reservation_(context.hold()) {
  for (const Picked& added : plan.added) added_.emplace_back(plan.reference[added.column].type);
}

std::optional<Row> JoinTable::add(const Chunk& chunk) {
  Rows firsts;
  key_of_place_.append(index_.insert(chunk.keys, chunk.matchable, firsts));
  if (key_of_place_.size() > UINT32_MAX / 2) fail("over two billion reference rows are held in memory; lower --memory");
  for (const Row row : chunk.matchable) places_.push_back({static_cast<uint32_t>(chunks_.size()), row});
  for (size_t i = 0; i < added_.size(); ++i) added_[i].add(chunk.rows.columns[plan_.added[i].column]);
  ranges_.add(chunk.bounds);
  if (plan_.kind == JoinKind::full) matched_.emplace_back(chunk.rows.rows, 0);
  chunks_.push_back(chunk.rows);
  widest_row_ = std::max(widest_row_, chunk.widest_row);

  chunk_bytes_ +=
      chunk.rows.byte_size() + chunk.rows.rows * sizeof(Origin) + chunk.rows.columns.size() * kColumnOverhead;
  reservation_.set(chunk_bytes_ + index_.bytes() + ranges_.bytes() + 2 * (key_of_place_.bytes() + places_.bytes()));
  if (firsts.size() == chunk.matchable.size()) return std::nullopt;
  return *std::ranges::mismatch(chunk.matchable, firsts).in1;
}

std::optional<Row> JoinTable::first_known(const Chunk& chunk) const {
  const Rows keys = index_.find(chunk.keys, chunk.matchable);
  const auto* known = std::ranges::find_if(keys, [](Row key) { return key != kNoRow; });
  return known == keys.end() ? std::nullopt : std::optional(chunk.matchable[known - keys.begin()]);
}

/// A counting sort by key, which keeps each key's rows in their order.
void JoinTable::finish() {
  const Rows keys = std::exchange(key_of_place_, {});
  if (index_.size() == places_.size() && plan_.ranges.empty()) return;
  starts_.resize(index_.size() + 1, 0);
  for (const Row key : keys) ++starts_[key];
  std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
  RawVector<RowRef> by_key(places_.size());
  for (size_t place = keys.size(); place-- > 0;) by_key[--starts_[keys[place]]] = places_[place];
  places_ = std::move(by_key);
  for (size_t key = 0; !plan_.ranges.empty() && key < index_.size(); ++key) {
    ranges_.index(std::span(places_).subspan(starts_[key], starts_[key + 1] - starts_[key]), starts_[key]);
  }
}

std::vector<Column> JoinTable::added_columns(std::span<const RowRef> matches) const {
  std::vector<Column> columns;
  for (const ChunkedColumn& column : added_) columns.push_back(column.gather(matches));
  return columns;
}

size_t JoinTable::bytes_of(RowRef row) const {
  size_t bytes = 0;
  for (const Picked& added : plan_.added) {
    const Column& column = chunks_[row.chunk].columns[added.column];
    bytes += holds_text(column) ? text_of_row(column, row.row).size() : longest_value(column);
  }
  return bytes;
}

void JoinTable::mark_matched(std::span<const RowRef> matches) const {
  for (const RowRef match : matches) {
    if (match.row == kNoRow) continue;
    // Reading first keeps a popular row's cache line shared.
    const std::atomic_ref<uint8_t> mark(matched_[match.chunk][match.row]);
    if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
  }
}

Batch JoinTable::unmatched_rows(size_t chunk) const {
  Mask unmatched(matched_[chunk].size());
  std::ranges::transform(matched_[chunk], unmatched.begin(), std::logical_not());
  return chunks_[chunk].where(unmatched);
}

JoinTable::Probe::Probe(const JoinTable& table, const Batch& input_rows)
    : table_(table),
      starts_(input_rows.rows),
      ends_(input_rows.rows),
      range_columns_(RangeIndex::values_of(input_rows, table.plan_)),
      piece_bytes_(std::max(kPieceBytes, 4 * input_rows.byte_size())) {
  for (const Column& column : range_columns_) range_values_.emplace_back(column);
  const size_t pair_bytes = sizeof(RowRef) * (input_rows.columns.size() + 1) + std::min(table.widest_row_, kNarrowRow);
  most_pairs_ = std::min(piece_bytes_ / pair_bytes + 1, kMostPairs);

  const Rows keys = table.index_.find(table.plan_.keys_of(input_rows, JoinPlan::Side::input));
  const uint32_t* starts = table.starts_.empty() ? nullptr : table.starts_.data();
  for (size_t row = 0; row < keys.size(); ++row) {
    const Row key = keys[row];
    const uint32_t known = std::max(key, 0);
    starts_[row] = starts == nullptr ? known : starts[known];
    ends_[row] = key == kNoRow ? starts_[row] : starts == nullptr ? known + 1 : starts[known + 1];
  }
}

std::span<const RowRef> JoinTable::Probe::matches_of_row() {
  const std::span<const RowRef> of_key(table_.places_.data() + starts_[row_], ends_[row_] - starts_[row_]);
  if (range_values_.empty()) return of_key;
  if (given_ == 0) table_.ranges_.find(of_key, starts_[row_], range_values_, row_, in_range_);
  return in_range_;
}

JoinTable::Pairs JoinTable::Probe::next(bool lists_unmatched) {
  constexpr size_t kLookAhead = 16;
  const size_t most_matches = table_.plan_.needs_one_match() ? 1 : SIZE_MAX;
  const bool refuses_second = table_.plan_.refuses_second_match();
  const bool weighs = table_.widest_row_ > kNarrowRow;
  const size_t rows = starts_.size();
  Pairs pairs;
  pairs.rows.reserve(std::min(rows - row_, most_pairs_));
  pairs.matches.reserve(std::min(rows - row_, most_pairs_));
  const auto add = [&](RowRef match) {
    pairs.rows.push_back(static_cast<Row>(row_));
    pairs.matches.push_back(match);
  };

  size_t bytes = 0;
  const auto is_full = [&] { return pairs.rows.size() >= most_pairs_ || bytes >= piece_bytes_; };
  for (; row_ < rows && !is_full(); ++row_, given_ = 0) {
    __builtin_prefetch(table_.places_.data() + starts_[std::min(row_ + kLookAhead, rows - 1)]);
    const std::span<const RowRef> matches = matches_of_row();
    if (matches.empty()) {
      ++pairs.unmatched;
      if (lists_unmatched) add({});
    }
    if (refuses_second && matches.size() > 1 && !pairs.second_match) pairs.second_match = static_cast<Row>(row_);
    for (const size_t count = std::min(matches.size(), most_matches); given_ < count; ++given_) {
      if (is_full()) return pairs;
      add(matches[given_]);
      if (weighs) bytes += table_.bytes_of(matches[given_]);
    }
  }
  return pairs;
}

}  // namespace rowturn
