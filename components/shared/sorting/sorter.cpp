#include "components/shared/sorting/sorter.hpp"

#include <ranges>

#include "components/shared/sorting/sort_keys.hpp"

namespace rowturn {
namespace {

constexpr size_t kSmallestBlock = 32 << 10;
constexpr size_t kLargestBlock = 1 << 20;
constexpr size_t kLargestWindow = 16 << 20;

size_t held_bytes(const Batch& batch) {
  return batch.byte_size() + batch.rows * (kSortBytesPerRow + sizeof(Origin)) + batch.columns.size() * kColumnOverhead;
}

}  // namespace

Batch Sorter::Slice::rows() const { return window_->rows.gather(refs_, window_->rows.columns().size() - 1); }

Batch Sorter::Slice::distinct_rows() const {
  const ChunkedColumn& keys = window_->rows.columns().back();
  const Column gathered = keys.gather(refs_);
  const Texts texts(gathered);
  std::optional<std::string_view> above = window_->key_above;
  if (refs_.data() != window_->order.data()) above = keys.text(refs_.data()[-1]);
  RawVector<RowRef> firsts;
  for (size_t i = 0; i < refs_.size(); above = texts[i++]) {
    if (above != texts[i]) firsts.push_back(refs_[i]);
  }
  return window_->rows.gather(firsts, window_->rows.columns().size() - 1);
}

void Sorter::add(Batch batch) {
  if (batch.rows == 0) return;
  reservation_.set(reservation_.bytes() + held_bytes(batch));
  unsorted_.push_back(std::move(batch));
  if (reservation_.bytes() > context_.allowance()) spill_run();
}

std::shared_ptr<Sorter::Window> Sorter::sorted(std::span<const Batch> batches) const {
  auto window = std::make_shared<Window>();
  std::vector<size_t> sizes;
  for (const Batch& batch : batches) {
    window->rows.add(batch);
    sizes.push_back(batch.rows);
  }
  if (!batches.empty()) window->order = sorted_order(window->rows.columns().back(), sizes, context_.run);
  return window;
}

size_t Sorter::block_bytes() const {
  // A merge holds up to one block of each run.
  return std::clamp(context_.run.memory_limit / 512, kSmallestBlock, kLargestBlock);
}

void Sorter::spill_run() {
  const auto run = sorted(std::exchange(unsorted_, {}));
  const std::span<const RowRef> order = run->order;
  const size_t rows =
      std::clamp<size_t>(order.size() * block_bytes() / (run->rows.bytes() + 1), 1, Run::kMostBatchRows);
  ++runs_;
  context_.run.parallel_for((order.size() + rows - 1) / rows, [&](size_t block) {
    const auto refs = order.subspan(block * rows, std::min(rows, order.size() - block * rows));
    add_block(run->rows.gather(refs, run->rows.columns().size()), runs_ << 32U | block);
  });
  reservation_.set(0);
}

void Sorter::add_sorted(const Batch& batch) {
  const size_t rows = std::max<size_t>(batch.rows * block_bytes() / (batch.byte_size() + 1), 1);
  for (size_t first = 0; first < batch.rows; first += rows)
    add_block(batch.slice(first, std::min(rows, batch.rows - first)), 0);
}

void Sorter::add_block(const Batch& sorted, size_t serial) {
  Block block{std::string(Texts(sorted.columns.back())[0]), serial, spool_.spill(sorted)};
  const std::scoped_lock lock(mutex_);
  blocks_.push_back(std::move(block));
}

/// Cuts one window while a task merges the next.
class Sorter::Reader : public StatefulSource<Slice> {
 public:
  Reader(Sorter& sorter, std::function<void(const Slice&, Work&)> give) : sorter_(sorter), give_(std::move(give)) {
    take(sorter.first_window());
  }

 private:
  void take(std::shared_ptr<const Window> window) {
    window_ = std::move(window);
    next_ = 0;
    if (window_) coming_.add(*sorter_.context_.run.workers, [this] { return sorter_.next_window(); });
  }

  bool cut(Slice& slice, ChunkSize size) override {
    while (window_ && next_ == window_->order.size()) {
      window_.reset();
      take(coming_.take());
    }
    if (!window_) return false;
    const std::span<const RowRef> order = window_->order;
    const size_t fitting = 4 * size.bytes * order.size() / (window_->rows.bytes() + 1);
    slice.window_ = window_;
    slice.refs_ = order.subspan(next_, std::min(std::clamp(fitting, size_t{1}, size.rows), order.size() - next_));
    next_ += slice.refs_.size();
    return true;
  }

  void process(Work& work, Slice& slice) const override { give_(slice, work); }

  Sorter& sorter_;
  std::function<void(const Slice&, Work&)> give_;
  std::shared_ptr<const Window> window_;
  size_t next_ = 0;
  TaskQueue<std::shared_ptr<Window>> coming_;
};

std::unique_ptr<Source> Sorter::read(std::function<void(const Slice&, Work&)> give) {
  return std::make_unique<Reader>(*this, std::move(give));
}

void Sorter::load_blocks() {
  const size_t room = std::min(context_.run.memory_limit / 4, kLargestWindow);
  size_t count = 0;
  // Loading at least as many blocks as are waiting keeps the work of each window in proportion.
  for (size_t bytes = 0; count < blocks_.size() && (bytes <= room || 2 * count < loaded_.size()); ++count) {
    bytes += blocks_[count].stored.byte_size() + blocks_[count].stored.rows() * (kSortBytesPerRow + sizeof(Origin));
  }
  const size_t before = loaded_.size();
  loaded_.resize(before + count);
  context_.run.parallel_for(count,
                            [&](size_t i) { loaded_[before + i] = {blocks_[i].serial, blocks_[i].stored.load()}; });
  blocks_.erase(blocks_.begin(), blocks_.begin() + static_cast<ptrdiff_t>(count));
  std::ranges::sort(loaded_, {}, &Loaded::serial);
}

std::shared_ptr<Sorter::Window> Sorter::first_window() {
  if (blocks_.empty()) return sorted(std::exchange(unsorted_, {}));
  spill_run();
  std::ranges::sort(blocks_, {}, [](const Block& block) { return std::tie(block.first_key, block.serial); });
  return next_window();
}

std::shared_ptr<Sorter::Window> Sorter::next_window() {
  if (blocks_.empty()) return nullptr;
  load_blocks();
  std::vector<Batch> ready;
  size_t bytes = 0;
  for (Loaded& loaded : loaded_) {
    bytes += held_bytes(loaded.batch);
    const Texts keys(loaded.batch.columns.back());
    const auto comes_first = [&](size_t row) {
      return blocks_.empty() || std::pair(keys[row], loaded.serial) <=
                                    std::pair<std::string_view, size_t>(blocks_[0].first_key, blocks_[0].serial);
    };
    const size_t count = *std::ranges::partition_point(std::views::iota(size_t{0}, keys.size()), comes_first);
    if (count > 0) ready.push_back(loaded.batch.slice(0, count));
    loaded.batch = loaded.batch.slice(count, loaded.batch.rows - count);
  }
  std::erase_if(loaded_, [](const Loaded& loaded) { return loaded.batch.rows == 0; });
  auto window = sorted(ready);
  window->key_above = last_key_;
  window->reservation = context_.hold();
  window->reservation.set(bytes);
  if (!window->order.empty()) last_key_ = window->rows.columns().back().text(window->order.back());
  return window;
}

}  // namespace rowturn
