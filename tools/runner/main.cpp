#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "core/convert/table.hpp"
#include "tools/runner/allocator.hpp"
#include "tools/runner/logging.hpp"
#include "tools/runner/run_command.hpp"
#include "tools/runner/signals.hpp"

namespace rowturn {
namespace {

constexpr int kRunFailed = 1;
constexpr int kBadRequest = 2;

constexpr const char* kExamples = R"(Examples:
  rowturn pivot orders.csv --on Product --values Qty
  rowturn inspect orders.csv
  rowturn run package.json --set input=june.csv --report run.html
  rowturn run package.json --follow 'Shop == "Harbour"'
  rowturn preview package.json wide.error

rowturn COMMAND --help tells a command's flags.)";

/// Whether standard error is a log of JSON lines, which the failure must be one of.
bool tells_in_json = false;

int dispatch(int argc, char** argv) {
  CLI::App app("Runs dataflow packages: pivot, unpivot, denormalize and the transforms around them.", "rowturn");
  app.set_version_flag("--version", "rowturn " ROWTURN_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    std::string said = printable(error.what());
    // A stray word may be a connection string that was meant for --set.
    if (const size_t equals = said.find('='); error.get_name() == "ExtrasError" && equals != std::string::npos)
      said.replace(equals + 1, std::string::npos, "...");
    return fmt::format("rowturn: {}; see --help\n", said);
  });
  app.get_formatter()->enable_footer_formatting(false);
  add_run_commands(app);
  add_reshape_commands(app);
  add_look_commands(app);
  add_sql_command(app);
  app.footer(kExamples);
  if (argc == 1) {
    fmt::print(stderr, "{}", app.help());
    return kBadRequest;
  }
  std::vector<std::string_view> commands;
  for (const CLI::App* command : app.get_subcommands({})) commands.emplace_back(command->get_name());
  if (const std::string_view word = argv[1]; !word.starts_with('-') && std::ranges::count(commands, word) == 0) {
    refuse("there is no command {}{}", quote(word),
           word.ends_with(".json") ? fmt::format("; to run it: rowturn run {}", word) : suggest(word, commands));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadRequest;
  } catch (...) {
    const auto given = [&](const char* flag) {
      const CLI::Option* option =
          app.get_subcommands().empty() ? nullptr : app.get_subcommands()[0]->get_option_no_throw(flag);
      return option == nullptr || option->empty() ? "" : option->results().back();
    };
    tells_in_json = given("--log-format") == "json" && given("--log-file").empty();
    throw;
  }
  return 0;
}

/// The next file to be opened would take a closed standard stream's number, and get what was meant for the stream.
/// The stand-in is open the wrong way round, so that using it still fails.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void tell(const std::exception& error) {
  if (tells_in_json) {
    const auto logger = make_logger(spdlog::level::err);
    log_to_standard_error(*logger, spdlog::level::err, true, true);
    logger->error("{}", error.what());
  } else {
    std::fprintf(stderr, "rowturn: %s\n", printable_lines(error.what()).c_str());
  }
}

}  // namespace
}  // namespace rowturn

int main(int argc, char** argv) {
  using namespace rowturn;
  tune_allocator();
  fill_closed_streams();
  try {
    return dispatch(argc, argv);
  } catch (const PackageError& error) {
    for (const Problem& problem : error.problems) tell(PackageError({problem}));
    return kBadRequest;
  } catch (const RunError& error) {
    if (error.cause == RunError::Cause::closed_pipe) return 128 + SIGPIPE;
    tell(error);
    return error.cause == RunError::Cause::cancelled ? exit_code_for_signal() : kRunFailed;
  } catch (const std::exception& error) {
    tell(error);
    return kRunFailed;
  }
}
