#pragma once

#include "components/shared/grouping/hash_table.hpp"
#include "components/shared/grouping/partitioner.hpp"
#include "components/shared/sorting/sorter.hpp"

namespace rowturn {

/// Groups the rows that an unsorted grouping had no room for. They are spilled as they came, with their ordinal as a
/// last column, and later grouped partition by partition. The sets, and the faulty rows, are then put back in order.
class Overflow {
 public:
  Overflow(const Layout& layout, Context& context)
      : spool(context), sets(context), faulty(context), layout_(layout), context_(context) {}

  /// The faulty ones among `rows` of a batch with ordinals, in the form that `faulty` holds. Empty if there are none.
  static Batch pack_faults(const Batch& batch, const std::vector<Fault>& faults);
  /// Makes rows from `faulty` the input and the faults of `work`.
  static void unpack_faults(Batch packed, Work& work);

  /// Fills `sets` and `faulty`.
  void group(std::vector<Partitioner::Partition> partitions);

  Spool spool;
  Sorter sets;
  Sorter faulty;

 private:
  void group(Partitioner::Partition rows, unsigned round);
  /// False if the sets do not fit in `room`, and can be divided.
  bool group_at_once(const Partitioner::Partition& rows, size_t room);

  const Layout& layout_;
  Context& context_;
};

}  // namespace rowturn
