#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace rowturn {

/// Bytes that may be read or overwritten past the end of any buffer of ours, so that kernels need no tail loop.
constexpr size_t kPadding = 64;

namespace blocks {
void* grow(void* block, size_t used, size_t capacity, size_t new_capacity);
void release(void* block, size_t capacity);
}  // namespace blocks

/// A vector of plain values that leaves new ones uninitialised, and is padded.
template <class T>
class RawVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  RawVector() = default;
  explicit RawVector(size_t size) { resize(size); }
  RawVector(size_t size, T value) { resize(size, value); }
  explicit RawVector(std::span<const T> values) { append(values); }
  RawVector(RawVector&& other) noexcept { swap(other); }
  RawVector& operator=(RawVector&& other) noexcept {
    RawVector(std::move(other)).swap(*this);
    return *this;
  }
  ~RawVector() { blocks::release(data_, capacity_ * sizeof(T)); }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }
  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(T); }
  bool empty() const { return size_ == 0; }

  void reserve(size_t capacity) {
    if (capacity <= capacity_ && data_ != nullptr) return;
    capacity = std::max(capacity, 2 * capacity_);
    data_ = static_cast<T*>(blocks::grow(data_, bytes(), capacity_ * sizeof(T), capacity * sizeof(T)));
    capacity_ = capacity;
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void resize(size_t size, T value) {
    const size_t before = std::min(size_, size);
    resize(size);
    std::fill(data_ + before, data_ + size, value);
  }
  void clear() { size_ = 0; }
  void push_back(T value) {
    if (size_ == capacity_) reserve(size_ + 16);
    data_[size_++] = value;
  }
  void append(std::span<const T> values) {
    resize(size_ + values.size());
    std::ranges::copy(values, end() - values.size());
  }

  RawVector<uint8_t> into_bytes() && {
    RawVector<uint8_t> all;
    all.data_ = reinterpret_cast<uint8_t*>(std::exchange(data_, nullptr));
    all.size_ = std::exchange(size_, 0) * sizeof(T);
    all.capacity_ = std::exchange(capacity_, 0) * sizeof(T);
    return all;
  }

 private:
  template <class>
  friend class RawVector;

  void swap(RawVector& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

using Bytes = RawVector<char>;
inline std::string_view view(const Bytes& bytes) { return {bytes.data(), bytes.size()}; }

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

/// Copies between padded buffers in whole vectors, and returns the end of the copy.
inline char* copy_padded(char* to, const char* from, size_t size) {
  // Through a register, since the bytes past the end of one may be the start of the other.
  using Vector [[gnu::vector_size(16)]] = char;
  store(to, load<Vector>(from));
  if (size > 16) [[unlikely]] {
    for (size_t done = 16; done < size; done += 64) {
#pragma GCC unroll 4
      for (size_t part = 0; part < 64; part += 16) store(to + done + part, load<Vector>(from + done + part));
    }
  }
  return to + size;
}

/// The first `N` words of a text in a padded buffer, with zeros past its end.
template <size_t N>
[[gnu::always_inline]] inline std::array<uint64_t, N> head_of(std::string_view text) {
  static constexpr auto kWindow = [] {
    std::array<uint8_t, 16 * N> bytes{};
    std::fill_n(bytes.begin(), 8 * N, 0xFF);
    return bytes;
  }();
  const uint8_t* mask = kWindow.data() + 8 * N - std::min(text.size(), 8 * N);
  std::array<uint64_t, N> head;
#pragma GCC unroll 4
  for (size_t i = 0; i < N; ++i) head[i] = load<uint64_t>(text.data() + 8 * i) & load<uint64_t>(mask + 8 * i);
  return head;
}

}  // namespace rowturn
