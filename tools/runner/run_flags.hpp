#pragma once

#include <rowturn/run_options.hpp>

namespace CLI {
class App;
}

namespace rowturn {

/// The flags of the commands that load or run a package.
struct RunFlags {
  std::string package;
  std::vector<std::string> set;
  size_t threads = 0;
  std::string memory;
  std::string scratch;
  size_t batch_rows = 0;
  bool quiet = false;
  bool strict = false;
  std::string log_level;
  std::string log_file;
  std::string log_format = "text";
  std::vector<std::string> taps;
  std::string follow;
  std::string report;
  std::string summary;
  std::string trace;
  /// Set where no package names the nodes, to name flags in messages.
  SettingSpeller spell_setting;

  /// Adds PACKAGE and `--set`.
  void add_package_to(CLI::App& command);
  void add_limits_to(CLI::App& command);
  /// Adds the limits, and the flags that tell how a run went.
  void add_running_to(CLI::App& command);

  /// Lets the process have as many threads as `--threads` asks for, while the result lives.
  std::shared_ptr<void> allow_its_threads() const;
  /// Refuses a flag's value.
  RunOptions options() const;
};

}  // namespace rowturn
