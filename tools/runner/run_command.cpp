#include "tools/runner/run_command.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "core/convert/table.hpp"
#include "core/io/output_file.hpp"
#include "pipelines/inspect/observers.hpp"
#include "pipelines/inspect/report.hpp"
#include "pipelines/run/file_nodes.hpp"
#include "tools/runner/components.hpp"
#include "tools/runner/logging.hpp"
#include "tools/runner/progress.hpp"
#include "tools/runner/signals.hpp"

namespace rowturn {
namespace {

/// For what is said once the run is decided. The exit code tells whether it committed, so this must not throw.
void remark(std::string_view text) { std::fputs(printable_lines(text).c_str(), stderr); }

/// The files that tell how a run went, whether it failed or not.
class Accounts {
 public:
  /// Opens them first, so that a path which cannot be written is not found after the commit.
  explicit Accounts(const RunFlags& flags) : log_file(flags.log_file), flags_(flags) {
    for (const std::string& file : {flags.summary, flags.report, flags.log_file}) {
      std::error_code missing;
      if (std::filesystem::equivalent(file, flags.package, missing)) refuse("{} is the package itself", file);
    }
    if (!flags.summary.empty()) summary.emplace(flags.summary);
    if (!flags.report.empty()) report.emplace(flags.report);
  }

  /// Replaces what an earlier run left, so that a killed run does not pass for that one.
  void begin(spdlog::logger& logger) {
    const Summary running;
    const auto replace_earlier = [](const std::optional<OutputFile>& file, const std::string& path,
                                    std::string_view text) {
      if (std::error_code missing; !file || file->streams() || !std::filesystem::exists(path, missing)) return;
      OutputFile interim(path);
      write(interim, text);
    };
    replace_earlier(summary, flags_.summary, json_of(running));
    replace_earlier(report, flags_.report, html_report(running));
    if (!log_file.empty()) logger.sinks().push_back(log());
  }

  void write(const Summary& of_run) {
    if (summary) write(*summary, json_of(of_run));
    if (report) write(*report, html_report(of_run));
  }

  /// Standard error gets the failure from `main`.
  void log_failure(std::string_view message) try {
    if (log_file.empty() || log_file == "-") return;
    spdlog::logger logger("rowturn", log());
    logger.error("{}", message);
    logger.flush();
  } catch (const PackageError& error) {
    if (message != error.what()) remark(fmt::format("rowturn: {}\n", error.what()));
  }

  std::optional<OutputFile> summary;
  std::optional<OutputFile> report;
  std::string log_file;

 private:
  static std::string json_of(const Summary& of_run) {
    return of_run.json().dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  }

  const spdlog::sink_ptr& log() {
    if (!log_) log_ = make_file_log(log_file, flags_.log_format == "json");
    return log_;
  }

  static void write(OutputFile& file, std::string_view text) try {
    file.write(text);
    file.prepare();
    file.commit();
  } catch (const RunError& error) {
    remark(fmt::format("rowturn: {}\n", error.what()));
  }

  const RunFlags& flags_;
  spdlog::sink_ptr log_;
};

void run_watched(const Package& package, const RunOptions& options, const RunFlags& flags, Accounts& accounts,
                 const std::function<void(Session&)>& extend) {
  Session session(package, options);
  Problems problems;
  const auto claim = [&](const char* flag, const std::string& file) {
    if (file.empty() || descriptor_named_by(file) || file == "/dev/null" || file == "/dev/tty") return true;
    return problems.attempt(flag, [&] { claim_file(session, file); });
  };
  if (!claim("--summary", flags.summary)) accounts.summary.reset();
  if (!claim("--report", flags.report)) accounts.report.reset();
  if (!claim("--log-file", flags.log_file)) accounts.log_file.clear();
  claim("--trace", flags.trace);
  accounts.begin(*options.logger);
  for (const std::string& tap : flags.taps) {
    problems.attempt("--tap", [&] {
      const size_t equals = tap.find('=');
      if (equals == std::string::npos) refuse("write it as OUTPUT=FILE");
      add_tap(session, tap.substr(0, equals), tap.substr(equals + 1));
    });
  }
  std::shared_ptr<const Following> following;
  if (!flags.follow.empty()) {
    problems.attempt("--follow", [&] {
      following = add_follower(session, flags.follow, [](const std::string& line) { remark(printable(line) + "\n"); });
    });
  }
  problems.raise();
  if (extend) extend(session);
  session.run().commit.on_start = let_run_finish;
  session.execute();
  if (following && following->rows == 0) remark(fmt::format("no row met {}\n", flags.follow));
}

void validate(const RunFlags& flags) {
  const std::vector<std::string> unchecked =
      Package::load(flags.package, runner_components()).validate(flags.options());
  remark(fmt::format("{} is valid\n", flags.package));
  if (!unchecked.empty())
    remark(fmt::format("left unchecked until the data gives their columns: {}\n", fmt::join(unchecked, ", ")));
}

}  // namespace

void print(std::string_view text) { File::open_to_stream("-").write(text); }

void run_package(const std::function<Package()>& load, const RunFlags& flags,
                 const std::function<void(Session&)>& extend) {
  const std::stop_token stop = stop_on_signals();
  const auto threads = flags.allow_its_threads();
  Accounts accounts(flags);
  Summary last{Summary::Status::failed};
  ProgressBar bar(!flags.quiet && flags.follow.empty() && (flags.log_level.empty() || !flags.log_file.empty()));
  try {
    RunOptions options = flags.options();
    options.stop = stop;
    options.progress = [&](const Summary& summary) { bar.show(last = summary); };
    run_watched(load(), options, flags, accounts, extend);
  } catch (const std::exception& error) {
    last.status = Summary::Status::failed;
    last.error = error.what();
    accounts.write(last);
    accounts.log_failure(error.what());
    throw;
  }
  accounts.write(last);
  if (!flags.quiet) remark(counts_table(last));
}

void add_run_commands(CLI::App& app) {
  const auto flags = std::make_shared<RunFlags>();
  CLI::App& run = *app.add_subcommand("run", "Runs a package");
  flags->add_package_to(run);
  flags->add_running_to(run);
  run.callback([flags] { run_package([&] { return Package::load(flags->package, runner_components()); }, *flags); });

  CLI::App& check = *app.add_subcommand("validate", "Checks a package, and writes nothing");
  flags->add_package_to(check);
  check.callback([flags] { validate(*flags); });
}

}  // namespace rowturn
