#include <CLI/CLI.hpp>

#include "core/options/options.hpp"
#include "core/runtime/thread_pool.hpp"
#include "tools/runner/allocator.hpp"
#include "tools/runner/logging.hpp"
#include "tools/runner/run_flags.hpp"

namespace rowturn {

void RunFlags::add_package_to(CLI::App& command) {
  command.add_option("PACKAGE", package, "The package's JSON file")->required();
  command.add_option("--set", set, "Gives a parameter its value")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->check([](const std::string& assignment) { return assignment.contains('=') ? "" : "write it as NAME=VALUE"; });
}

void RunFlags::add_limits_to(CLI::App& command) {
  const auto add = [&](const char* name, auto& value, const char* help) {
    return command.add_option(name, value, help)->group("Limits");
  };
  add("--threads", threads, "Default: one for each core")->check(CLI::Range(1, 4096).description(""));
  add("--memory", memory, "What waiting nodes may hold, as 256MB. Default: half of what the process may use")
      ->type_name("SIZE");
  add("--scratch", scratch, "Where to spill. Default: the temporary folder")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
  add("--batch-rows", batch_rows, "The most rows in a batch")->check(CLI::Range(size_t{1}, SIZE_MAX).description(""));
}

void RunFlags::add_running_to(CLI::App& command) {
  add_limits_to(command);
  const auto add = [&](const char* name, auto& value, const char* help) {
    return command.add_option(name, value, help)->group("Watching");
  };
  command.add_flag("-q,--quiet", quiet, "Prints only warnings and errors")->group("Watching");
  command.add_flag("--strict", strict, "Fails the run on any warning")->group("Watching");
  add("--log-level", log_level, "debug tells each node's columns, spills and end; trace each batch and set")
      ->check(CLI::IsMember({"trace", "debug", "info", "warn", "error", "off"}));
  add("--log-file", log_file, "Appends the log there; standard error gets only warnings and errors")->type_name("FILE");
  add("--log-format", log_format, "With json, each line is one object")->check(CLI::IsMember({"text", "json"}));
  add("--follow", follow, R"(Prints each row that meets it, at every output: 'Shop == "Harbour"')")
      ->type_name("CONDITION");
  add("--tap", taps, "Copies an output to a file, in the format of its ending")
      ->type_name("OUTPUT=FILE")
      ->allow_extra_args(false);
  add("--report", report, "Writes a page with the graph, its counts, times and faults")->type_name("FILE.html");
  add("--trace", trace, "Writes each task's node, thread, times and waits, for Perfetto")->type_name("FILE.json");
  add("--summary", summary, "Writes the status and the row counts as JSON")->type_name("FILE");
}

std::shared_ptr<void> RunFlags::allow_its_threads() const {
  return threads > default_threads() ? allow_threads(threads) : nullptr;
}

RunOptions RunFlags::options() const {
  RunOptions options{.threads = threads,
                     .scratch = scratch,
                     .batch_rows = batch_rows,
                     .strict = strict,
                     .trace = trace,
                     .spell_setting = spell_setting};
  for (const std::string& assignment : set) {
    const size_t equals = assignment.find('=');

    options.set[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  if (log_file == "-")
    refuse("--log-file: standard output is for data; without this flag, the log goes to standard error");
  if (!memory.empty()) options.memory = for_option("--memory", [&] { return ByteSize::parse(memory).bytes; });
  if (options.memory > 0) fit_allocator_to(options.memory);
  const auto usual = quiet && log_file.empty() ? spdlog::level::warn : spdlog::level::info;
  options.logger = make_logger(log_level.empty() ? usual : spdlog::level::from_str(log_level));
  // A file is added once it has been checked.
  log_to_standard_error(*options.logger, log_file.empty() ? options.logger->level() : spdlog::level::warn,
                        log_format == "json" && log_file.empty(), !spell_setting);
  return options;
}

}  // namespace rowturn
