#pragma once

#include "components/shared/grouping/partitioner.hpp"

namespace rowturn {

/// Notices a set key that comes back, in flat memory. It spools a fingerprint of each key, and looks at them only if
/// the keys have not kept to some order.
class SetHistory {
 public:
  /// The keys of the sets in one batch; made in parallel.
  class Keys {
   public:
    Keys(Column encoded, Origins origins);
    std::string_view first() const { return texts_[0]; }
    std::string_view last() const { return texts_[texts_.size() - 1]; }

   private:
    friend class SetHistory;
    Column encoded_;
    Texts texts_;
    Origins origins_;
    RawVector<UInt128> fingerprints_;
    unsigned orders_;
  };

  explicit SetHistory(Context& context) : context_(context), spool_(context) {}

  /// `before` is the key of the set above these, if there is one; the first of `keys` may continue it.
  void add(const Keys& keys, std::optional<std::string_view> before);
  /// Fails the run if a key came back.
  void finish();

 private:
  struct Return {
    Origin again;
    Origin first;
    auto operator<=>(const Return&) const = default;
  };
  Batch take_recent();
  std::optional<Return> find_return(Partitioner::Partition blocks, unsigned round);
  static std::optional<Return> find_return(const Batch& sets);
  void fail_for(std::optional<Return> found) const;

  Context& context_;
  Spool spool_;
  unsigned orders_ = ~0U;  ///< a bit for each order that the keys have kept so far
  RawVector<UInt128> fingerprints_;
  RawVector<Origin> origins_;
  Partitioner::Partition blocks_;
};

}  // namespace rowturn
