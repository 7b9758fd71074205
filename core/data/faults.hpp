#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.hpp"
#include "core/data/batch.hpp"

namespace rowturn {

/// What happens to a faulty row, from the mildest to the strictest.
enum class Disposition : uint8_t { ignore, redirect, fail };
std::span<const std::string_view> choices(Disposition);

constexpr size_t kCodes = static_cast<size_t>(Code::rejected) + 1;
using ByCode = std::array<size_t, kCodes>;

/// A node's `on_error` and `max_errors`.
struct ErrorPolicy {
  std::array<Disposition, kCodes> by_code{};
  std::optional<size_t> max_rows;
  std::optional<double> max_percent;

  ErrorPolicy() { by_code.fill(Disposition::fail); }
  Disposition operator[](Code code) const { return by_code[static_cast<size_t>(code)]; }
};

struct Fault {
  Row row = 0;
  Code code = Code::conversion;
  std::string column;  ///< empty if no column is at fault
  Diagnostic message;
};

/// A number whose marks bear on how the others of its column must be read.
struct MarkSighting {
  enum class Shows : uint8_t {
    either,         ///< as 2.300 does, which was read with a decimal point
    decimal_comma,  ///< as 1,5 and 1.012.620 do
  };
  Row row = 0;
  Shows shows = Shows::either;
  std::string column;
  std::string text;
};

/// Thrown from `process`, where `Faults::may_divide_batch` allows it, to get the same rows in smaller batches.
struct BatchTooLarge {};

/// The faults of one batch. A component only reports them; the runtime counts, redirects and fails.
class Faults {
 public:
  /// How many faults of each code are kept to show.
  static constexpr size_t kSamples = 5;

  /// With no policy, every fault is `fail`.
  Faults() = default;
  explicit Faults(const ErrorPolicy& policy) : policy_(&policy) {}

  /// Reports a fault. `describe` gives its message, and is called only if somebody may read it.
  template <class Describe>
  void add(size_t row, Code code, std::string_view column, Describe&& describe) {
    if (!raise_verdict(row, code)) return;
    Fault& fault = listed_.emplace_back(static_cast<Row>(row), code);
    if (policy()[code] != Disposition::ignore || described_[static_cast<size_t>(code)]++ < kSamples) {
      fault.column = column;
      fault.message = describe();
    }
  }

  bool empty() const { return verdicts_.empty(); }
  /// Whether the row must stay out of the regular output. One whose fault is ignored goes on, unless its code drops it.
  bool removes(size_t row) const { return row < verdicts_.size() && verdicts_[row] >= Verdict::dropped; }
  bool removes_any() const { return removed_ > 0; }
  size_t removed() const { return removed_; }
  bool has(size_t row) const { return row < verdicts_.size() && verdicts_[row] != Verdict::none; }
  /// Takes the removed rows out of `rows`.
  void clear_removed(Mask& rows) const;
  /// Those of the first `rows` rows that are not removed.
  Rows surviving_rows(size_t rows) const;
  /// `batch`, which is aligned with the faults, less the removed rows.
  Batch survivors(Batch batch) const;

  /// The deciding fault of each row, in row order. Only the first few of those that are ignored have a message.
  std::vector<Fault> decisive() &&;
  const ErrorPolicy& policy() const;

  /// The first numbers of each kind in each column. The run fails if one column has both kinds.
  std::vector<MarkSighting> sightings;
  bool may_divide_batch = false;

 private:
  enum class Verdict : uint8_t { none, ignored, dropped, redirected, failed };
  bool raise_verdict(size_t row, Code code);

  const ErrorPolicy* policy_ = nullptr;
  RawVector<Verdict> verdicts_;
  std::vector<Fault> listed_;
  ByCode described_{};
  size_t removed_ = 0;
};

}  // namespace rowturn
