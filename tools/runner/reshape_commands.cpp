// pivot, unpivot and denormalize on one file, with a package that is made from the flags.
#include <CLI/CLI.hpp>

#include "core/io/output_file.hpp"
#include "pipelines/run/file_nodes.hpp"
#include "tools/runner/components.hpp"
#include "tools/runner/file_flags.hpp"
#include "tools/runner/run_command.hpp"

namespace rowturn {
namespace {

struct ReshapeFlags : RunFlags {
  std::string type;
  FileFlags file;
  std::string output = "-";
  std::string errors;
  std::string on_error;
  std::string max_errors;
  std::string save;
};

Json sink_node(const std::string& id, const std::string& from, const std::string& path, std::string_view flag) {
  Json sink{{"id", id}};
  sink.update(for_option(flag, [&] { return node_for_file(FileFlags::verbatim(path), "sink"); }));
  sink["from"] = from;
  return sink;
}

/// Gives the source's error rows the names that the reshape's have, where the file has columns such as error_code.
Json error_names(const ReshapeFlags& flags, Json source) {
  Json renamed = Json::object();
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(flags.file.path, unreadable) || source["type"] != "csv_source") return renamed;
  source.erase("max_errors");
  Session session(Package::from_json({{"nodes", Json::array({source})}}, {}, runner_components()), {});
  const std::vector<Schema>& schemas = session.bind(false).nodes().front().schemas;
  for (const Field& field : schemas.back()) {
    if (schemas[0].find(field.name)) renamed[field.name] = schemas[0].free_name(field.name);
  }
  return renamed;
}

Json package_for(const ReshapeFlags& flags) {
  Json source = flags.file.node("input");
  Json reshape{{"id", flags.type}, {"type", flags.type}, {"from", "input"}};
  if (flags.type == "pivot") reshape["input"] = "unsorted";
  reshape.update(flags.file.reshape_options());
  if (reshape.contains("keep") && !reshape.contains("columns") && !reshape.contains("groups") &&
      !reshape.contains("statement")) {
    reshape["columns"] = {{"except", reshape["keep"]}};
  }
  for (Json* node : {&source, &reshape}) {
    if (!flags.on_error.empty()) (*node)["on_error"] = flags.on_error;
    if (!flags.max_errors.empty())
      (*node)["max_errors"] = Json::accept(flags.max_errors) ? Json::parse(flags.max_errors) : Json(flags.max_errors);
  }
  Json nodes{source, reshape, sink_node("output", flags.type, flags.output, "--output")};
  if (!flags.errors.empty()) {
    if (std::error_code missing; std::filesystem::equivalent(flags.errors, flags.file.path, missing))
      refuse("--errors: {} is the input", flags.errors);
    // The two kinds of error row have different columns; what tells the fault and its line is common to both.
    const Json told = Json::parse(R"({"regex": "^error_(code|column|message|node|line)$"})");
    nodes.push_back({{"id", "unread"}, {"type", "select"}, {"from", "input.error"}, {"columns", told}});
    if (source["type"] == "csv_source" || source["type"] == "jsonl_source") nodes.back().erase("columns");
    if (const Json renamed = error_names(flags, source); !renamed.empty()) nodes.back()["rename"] = renamed;
    nodes.push_back({{"id", "faults"}, {"type", "union"}, {"from", {flags.type + ".error", "unread"}}});
    nodes.push_back(sink_node("errors", "faults", flags.errors, "--errors"));
  }
  return {{"version", 1}, {"nodes", std::move(nodes)}};
}

/// Adds the package to the run's commit. Its paths start at its own folder.
void save(Json package, const std::string& path, Session& session) {
  Problems problems;
  problems.attempt("--save", [&] { claim_file(session, path); });
  problems.raise();
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  for (Json& node : package["nodes"]) {
    const std::filesystem::path file = node.value("path", "-");
    if (file != "-" && file.is_relative())
      node["path"] = std::filesystem::proximate(std::filesystem::absolute(file), folder);
  }
  session.run().commit.add(std::make_unique<OutputFile>(path)).write(package.dump(2) + '\n');
}

void add_reshape(CLI::App& app, const std::string& type, const std::string& summary, const std::string& examples) {
  const auto flags = std::make_shared<ReshapeFlags>();
  flags->type = type;
  flags->spell_setting = std::bind_front(&FileFlags::spell, &flags->file);
  CLI::App& command = *app.add_subcommand(type, summary);
  command.footer("A LIST is divided at commas. Any value may be JSON, as in a package.\n\n" + examples);
  command
      .add_option("-o,--output", flags->output,
                  "The result, in the format of its ending. Default: CSV on standard output")
      ->type_name("FILE");
  command.add_option("--errors", flags->errors, "Redirects faulty rows there, and goes on")->type_name("FILE");
  command.add_option("--on-error", flags->on_error, "What a faulty row does otherwise")
      ->check(CLI::IsMember({"fail", "ignore"}))
      ->excludes("--errors");
  command
      .add_option("--max-errors", flags->max_errors,
                  "The most faulty rows in reading, and again in reshaping: a count, or a share such as 5%")
      ->type_name("LIMIT");
  command.add_option("--save", flags->save, "Also writes the package, once the run has succeeded")->type_name("FILE");
  // Making the flags takes longer than a small run, so only the command that is called gets them.
  command.preparse_callback([flags, &command](size_t) {
    flags->file.add_to(command, flags->type);
    flags->add_running_to(command);
  });
  command.callback([flags] {
    flags->file.with_flag_names([&] {
      const Json package = package_for(*flags);
      run_package([&] { return Package::from_json(package, {}, runner_components()); }, *flags,
                  [&](Session& session) {
                    if (!flags->save.empty()) save(package, flags->save, session);
                  });
    });
  });
}

}  // namespace

void add_reshape_commands(CLI::App& app) {
  add_reshape(
      app, "pivot", "Turns one file from long to wide",
      "  rowturn pivot orders.csv --on Product --values Qty\n"
      "  rowturn pivot orders.csv --keys Shop --on Product --values Qty --aggregate sum --as int64 -o wide.parquet");
  add_reshape(app, "unpivot", "Turns one file from wide to long",
              "  rowturn unpivot sales.xlsx --columns Q1,Q2,Q3,Q4 --name Quarter --value Sales\n"
              "  rowturn unpivot sales.csv --keep Region,Year --nulls drop");
  add_reshape(app, "denormalize", "Turns the measures of one file into columns",
              "  rowturn denormalize facts.csv --keys Region,Year --on Measure --value Amount");
}

}  // namespace rowturn
