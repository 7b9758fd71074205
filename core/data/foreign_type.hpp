#pragma once

#include "core/data/column.hpp"

namespace rowturn {

/// One of Arrow's types that is none of ours, with all that only Arrow's library can do to its columns. Those types
/// come only from components that link the library, so nothing else needs it; see
/// components/shared/arrow/arrow_type.hpp.
class ForeignType {
 public:
  virtual ~ForeignType() = default;

  virtual std::string name() const = 0;
  virtual bool equals(const ForeignType& other) const = 0;
  virtual bool is_binary() const = 0;
  virtual bool is_nested() const = 0;
  /// Our own type that holds its values, if there is one.
  virtual std::optional<Type> native() const = 0;
  /// For a timestamp.
  virtual std::optional<ClockKind> clock() const = 0;
  virtual Type with_clock(const ClockKind& clock) const = 0;
  /// For a count of ticks, as a timestamp, a time of day or a duration is: the integer that holds it.
  virtual std::optional<Kind> ticks() const = 0;

  virtual Column nulls(size_t rows) const = 0;
  virtual Column to_text(const Column& column, char point) const = 0;
  /// Texts that are equal, and ordered, as the values are.
  virtual Column to_key(const Column& column) const = 0;
  /// Null if a value does not fit.
  virtual Column to_native(const Column& column) const = 0;
  /// Refuses a value that this type cannot hold.
  virtual Column cast(const Column& column, const Type& from) const = 0;

  // For columns of the `foreign` layout.
  virtual size_t byte_size(const Column& column) const = 0;
  virtual Column take(const Column& column, std::span<const Row> rows) const = 0;
  virtual Column concatenate(std::span<const Column> parts) const = 0;
  virtual void pack(const Column& column, Bytes& into) const = 0;
  virtual Column unpack(std::string_view packed) const = 0;
};

}  // namespace rowturn
