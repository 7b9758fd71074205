#pragma once

#include "pipelines/package.hpp"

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
  std::string log_level;
  std::string log_file;
  std::string log_format = "text";
  std::vector<std::string> taps;
  std::string follow;
  std::string report;
  std::string summary;
  /// Set where no package names the nodes, to name flags in log lines.
  std::function<std::string(const std::string&)> reword;

  /// Adds PACKAGE and `--set`.
  void add_package_to(CLI::App& command);
  void add_limits_to(CLI::App& command);
  /// Adds the limits, and the flags that tell how a run went.
  void add_running_to(CLI::App& command);

  /// Refuses a flag's value.
  RunOptions options() const;
};

/// Runs the package that `load` gives, and tells how it went. Throws what the run throws.
/// `extend` may add to the run before it starts.
void run_package(const std::function<Package()>& load, const RunFlags& flags,
                 const std::function<void(Session&)>& extend = {});

/// Writes data to standard output.
void print(std::string_view text);

// Each adds one or a few commands.
void add_run_commands(CLI::App& app);
void add_look_commands(CLI::App& app);
void add_reshape_commands(CLI::App& app);
void add_sql_command(CLI::App& app);

}  // namespace rowturn
