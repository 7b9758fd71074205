#pragma once

#include <rowturn/summary.hpp>

namespace rowturn {

/// A line on a terminal that shows how far a run has come. It is gone when the run ends.
class ProgressBar {
 public:
  /// It stays silent unless it is `wanted` and standard error is a terminal.
  explicit ProgressBar(bool wanted);
  void show(const Summary& summary);

 private:
  bool enabled_;
  bool drawn_ = false;
};

/// Each node's row counts and time.
std::string counts_table(const Summary& summary);

}  // namespace rowturn
