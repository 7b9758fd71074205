#pragma once

#include "core/convert/keys.hpp"
#include "core/data/key_index.hpp"
#include "core/operator/context.hpp"
#include "core/operator/operator.hpp"

namespace rowturn {

/// Warns once of two keys that differ only in case or outer spaces, among the first distinct keys that it is given.
class NearKeys {
 public:
  /// `fields` are the columns of a key. Null if none of them is text.
  static std::shared_ptr<NearKeys> make(std::vector<Field> fields, Context& context);
  NearKeys(std::vector<Field> fields, Context& context) : fields_(std::move(fields)), context_(context) {}

  /// False once there is nothing more to do.
  bool is_watching() const { return watching_; }
  /// Has the keys, which are the first columns of `rows`, compared when `work` is counted. Safe on any thread.
  void watch(const Batch& rows, Work& work);
  /// Compares keys at once; one call at a time. Those that the package itself has `listed` may be as near as they like.
  void add(const Batch& rows, bool listed = false);

 private:
  struct FirstSpelling {
    size_t batch;
    Row row;
  };

  HashedKeys hashed(const Batch& rows, KeyFolding folding) const;
  std::string describe(const Batch& keys, Row row) const;

  std::vector<Field> fields_;
  Context& context_;
  std::atomic<bool> watching_ = true;
  KeyIndex exact_;
  KeyIndex folded_;
  std::vector<Batch> kept_;
  std::vector<FirstSpelling> spellings_;  ///< for each folded key
};

}  // namespace rowturn
