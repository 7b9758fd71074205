#pragma once

#include <functional>
#include <memory>

#include "core/base/diagnostic.hpp"

namespace arrow {
class RecordBatch;
class RecordBatchReader;
class Schema;
}  // namespace arrow

namespace rowturn {

/// Another way to write a setting that a node's message names, or nothing for the package's own.
using SettingSpeller = std::function<std::optional<std::string>(std::string_view node, const Setting&)>;

/// Takes the rows of one output, as the run goes. The calls come in order and one at a time, on any of the run's
/// threads. While one blocks, the run waits; what one throws fails the run.
struct HostOutput {
  /// The batch may be kept for as long as the host likes.
  std::function<void(std::shared_ptr<arrow::RecordBatch>)> on_batch;
  /// Optional. Called once before the first batch, also if there is none.
  std::function<void(std::shared_ptr<arrow::Schema>)> on_schema;
};

}  // namespace rowturn
