#include <CLI/CLI.hpp>

#include "pipelines/sql/script.hpp"
#include "tools/runner/components.hpp"
#include "tools/runner/run_command.hpp"

namespace rowturn {

void add_sql_command(CLI::App& app) {
  const auto flags = std::make_shared<RunFlags>();
  const auto dialect = std::make_shared<std::string>("ansi");
  CLI::App& command = *app.add_subcommand("sql", "Prints a package as SQL, so that a database can run it");
  flags->add_package_to(command);
  command.add_option("--dialect", *dialect, "Default: ansi")->check(CLI::IsMember(sql_dialects()));
  command.callback([flags, dialect] {
    print(to_sql(Package::load(flags->package, runner_components()), *dialect, flags->options()));
  });
}

}  // namespace rowturn
