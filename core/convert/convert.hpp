#pragma once

#include <string>
#include <vector>

#include "core/convert/numbers.hpp"
#include "core/data/column.hpp"
#include "core/data/faults.hpp"

namespace rowturn {

/// A type, and how its values are spelt as text.
struct TypeSpec {
  Type type;
  std::string format;
  NumberFormat marks;
  std::vector<std::string> nulls;
  bool infer = false;  ///< the type is undeclared until all values have been seen

  /// A column of this type.
  Field field(std::string name, std::string origin = {}) const;
  /// This, with the marks that a column of the type `from` brings along.
  TypeSpec reading(const Type& from) const;
  /// Whether a source that has real numbers beside text must spell them with a comma, for this to read them rightly.
  bool wants_comma() const { return marks.point() == ',' && (type.is_number() || type.kind == Kind::undeclared); }
  bool operator==(const TypeSpec&) const = default;
};

/// Texts that lie apart in one padded buffer, such as the fields of one CSV column.
struct Spans {
  const char* data;
  const int32_t* before;  ///< a text starts `gap` bytes after its entry here
  const int32_t* ends;
  size_t stride;
  int32_t gap;
  size_t size;

  std::string_view operator[](size_t row) const {
    const int32_t begin = before[row * stride] + gap;
    return {data + begin, static_cast<size_t>(ends[row * stride] - begin)};
  }
};

/// Makes a column of `to.type` from texts. Rows outside `valid`, and those equal to one of `to.nulls`, are null.
/// A text that does not convert is reported against `name`, and gives null or, for `truncation`, the cut value.
Column parse_column(const Spans& texts, Mask valid, const TypeSpec& to, Faults& faults, std::string_view name);

/// Converts any column, by the same rules as its text would be.
Column convert(const Column& column, const Type& from, const TypeSpec& to, Faults& faults, std::string_view name);

/// Converts to a type that holds every value, such as one that `meet` or `Type::native` gave.
Column widen(const Column& column, const Type& from, const Type& to);

}  // namespace rowturn
