#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/base/diagnostic.hpp"
#include "core/data/type.hpp"

namespace rowturn {

struct TypeSpec;

struct Field {
  std::string name;
  Type type;
  std::string origin;                        ///< where the column came from; the runtime fills in the node that made it
  std::shared_ptr<const TypeSpec> to_infer;  ///< set while the column waits for `"infer"` to give it a type
};

/// The columns of one output, in order.
class Schema {
 public:
  Schema() = default;
  explicit Schema(std::vector<Field> fields);

  void add(Field field);
  size_t size() const { return fields_.size(); }
  const Field& operator[](size_t column) const { return fields_[column]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }
  const std::vector<Field>& fields() const { return fields_; }
  std::vector<std::string_view> names() const;
  void set_type(size_t column, Type type) { fields_[column].type = std::move(type); }
  void set_origin(size_t column, std::string origin) { fields_[column].origin = std::move(origin); }

  std::optional<size_t> find_exactly(std::string_view name) const;
  /// The column of this name: exactly, or else ignoring case and outer spaces where that is unique.
  std::optional<size_t> find(std::string_view name) const;
  /// As `find`, but refuses a missing name and offers the nearest.
  size_t column(std::string_view name) const;
  /// `name`, or the first of `name_2`, `name_3`, ... that no column has.
  std::string free_name(const std::string& name) const;
  /// Refuses an empty or repeated name.
  void check_names() const;

  /// Set where a discovery found no columns, so that a selector may match nothing.
  bool found_nothing = false;
  /// Lets a source say more about a name that is missing.
  std::function<Diagnostic(std::string_view)> explain_missing;

 private:
  std::vector<Field> fields_;
  std::unordered_map<std::string, size_t> exact_;
  std::unordered_multimap<std::string, size_t> loose_;
};

/// Refuses to order or calculate with an undeclared column, and gives the line to add.
void require_declared(const Field& field, std::string_view action);

}  // namespace rowturn
