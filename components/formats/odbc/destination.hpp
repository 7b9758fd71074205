#pragma once

#include "components/formats/odbc/connection_string.hpp"
#include "components/shared/sql/sql_words.hpp"
#include "core/operator/component.hpp"

namespace rowturn {

enum class WriteMode : uint8_t { append, replace };

inline std::span<const std::string_view> choices(WriteMode /*mode*/) {
  static constexpr auto kNames = std::to_array<std::string_view>({"append", "replace"});
  return kNames;
}

/// The options of an `odbc_sink`.
struct Destination {
  ConnectionString connection;
  TableName table;
  WriteMode mode = WriteMode::append;
  bool allow_skips = false;

  /// How a message about it starts.
  std::string failure() const { return "cannot write to table " + table.shown(); }
};

/// Lets other nodes see where a node writes, even before it is bound.
class WritesTable : public Component {
 public:
  Destination destination;
};

}  // namespace rowturn
