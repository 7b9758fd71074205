#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/warnings.hpp"
#include "core/options/options.hpp"

namespace rowturn {

/// The rows of one node that had one kind of fault.
struct FaultSummary {
  struct Sample {
    std::string column;
    std::string message;  ///< starts with the file and line
    std::string row;      ///< its first values
  };

  Code code;
  size_t rows = 0;
  std::vector<Sample> samples;
};

/// An output that a node reads.
struct EdgeSummary {
  std::string node;
  std::string output;  ///< empty for the regular one
  size_t rows = 0;
};

/// What one node has done.
struct NodeSummary {
  std::string id;
  std::string type;
  size_t rows_in = 0;
  size_t rows_out = 0;        ///< to the regular output, and to the named ones that are read
  size_t rows_error = 0;      ///< redirected
  size_t rows_ignored = 0;    ///< whose fault was ignored
  size_t rows_dropped = 0;    ///< left out without a fault
  double seconds = 0;         ///< on all threads together
  double serial_seconds = 0;  ///< the part of those in ordered steps
  size_t peak_bytes = 0;      ///< held while waiting
  size_t scratch_bytes = 0;
  size_t bytes_done = 0;  ///< of a source, where it knows them
  size_t bytes_total = 0;
  std::vector<EdgeSummary> from;
  std::vector<FaultSummary> faults;
  size_t lines_skipped = 0;  ///< by a source, as titles or footers
};

/// What a run has done. It holds no secret.
struct Summary {
  enum class Status : uint8_t { running, succeeded, failed };

  Status status = Status::running;
  double seconds = 0;
  std::vector<NodeSummary> nodes;  ///< in the package's order
  std::string error;               ///< why it failed
  std::string failed_node;
  std::string name;  ///< of the package
  size_t threads = 0;
  std::vector<Warning> warnings;  ///< in the order of the nodes

  /// As `--summary` writes it.
  Json json() const;
};

std::span<const std::string_view> choices(Summary::Status);

}  // namespace rowturn
