// The commands that show something, and write nothing.
#include <CLI/CLI.hpp>

#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"
#include "core/convert/table.hpp"
#include "pipelines/inspect/explain.hpp"
#include "pipelines/inspect/observers.hpp"
#include "pipelines/inspect/reference.hpp"
#include "tools/runner/components.hpp"
#include "tools/runner/file_flags.hpp"
#include "tools/runner/run_command.hpp"

namespace rowturn {
namespace {

constexpr size_t kLongestCell = 120;
constexpr size_t kFirstValues = 3;

struct LookFlags : RunFlags {
  std::string output;
  size_t rows = 10;
  std::string format = "text";
  std::string type;
  bool markdown = false;
  FileFlags file;
};

std::string cell_text(const Batch& batch, const Schema& schema, size_t column, size_t row) {
  const std::string text = text_at(batch.columns[column], schema[column].type, row).value_or("null");
  const std::string_view shown = first_characters(text, kLongestCell);
  return std::string(shown) + (shown.size() < text.size() ? "..." : "");
}

void show_preview(const LookFlags& flags) {
  const RunOptions options = flags.options();
  Session session(Package::load(flags.package, runner_components()), options);
  const Preview seen = preview(session, flags.output, flags.rows);
  Table table = Table::headed_by(seen.schema.fields());
  for (const Batch& batch : seen.batches) {
    for (size_t row = 0; row < batch.rows; ++row) {
      auto& cells = table.rows.emplace_back();
      while (cells.size() < seen.schema.size()) cells.push_back(cell_text(batch, seen.schema, cells.size(), row));
    }
  }
  print(table.text());
  const size_t rows = table.rows.size() - 2;
  fmt::print(stderr, "{}{} {}{}\n", seen.complete ? "" : "the first ", rows, rows == 1 ? "row" : "rows",
             seen.complete ? "" : "; --rows shows more");
}

std::string columns_table(const Preview& seen) {
  Table table{{false, false, false}, {{"column", "type", "first values"}}};
  for (size_t column = 0; column < seen.schema.size(); ++column) {
    std::string examples;
    for (const Batch& batch : seen.batches) {
      for (size_t row = 0; row < batch.rows; ++row)
        examples += (examples.empty() ? "" : " | ") + cell_text(batch, seen.schema, column, row);
    }
    table.rows.push_back({seen.schema[column].name, seen.schema[column].type.name(), examples});
  }
  return table.text();
}

void inspect(const LookFlags& flags) {
  Json source = flags.file.node("input");
  const bool typed =
      source["type"] == "parquet_source" || source["type"] == "arrow_source" || source["type"] == "jsonl_source";
  Json tried = source;
  const bool infers = !typed && !source.contains("types");
  if (infers) tried["types"] = "infer";
  tried.update({{"on_error", "ignore"}, {"max_errors", "100%"}});

  Summary summary;
  RunOptions options = flags.options();
  options.progress = [&](const Summary& latest) { summary = latest; };
  Session session(Package::from_json({{"nodes", Json::array({tried})}}, {}, runner_components()), options);
  const Preview seen = preview(session, "input", kFirstValues, true);

  const NodeSummary& counts = summary.nodes.at(0);
  std::string text = fmt::format("{}: {} rows, {} columns\n", printable(flags.file.path), with_commas(counts.rows_out),
                                 with_commas(seen.schema.size()));
  if (counts.rows_dropped > 0) text += fmt::format("blank rows: {}\n", with_commas(counts.rows_dropped));
  for (const FaultSummary& fault : counts.faults) {
    text += fmt::format("{} rows: {}. The first: {}\n", name_of(fault.code), with_commas(fault.rows),
                        fault.samples.at(0).message);
  }
  for (const Field& field : seen.schema) {
    if (infers && !field.type.is_text() && !field.type.is_null()) {
      // Next month's file will have larger numbers.
      const Type roomy = field.type.kind == Kind::decimal
                             ? Type::decimal(field.type.size <= 15 ? 18 : kMaxPrecision, field.type.scale)
                             : field.type;
      source["types"][field.name] = roomy.name();
    }
  }
  print(fmt::format("{}\n{}\n{}\n", text, columns_table(seen), source.dump(2)));
}

void show_components(const LookFlags& flags) {
  const Registry registry = runner_components();
  print(flags.markdown       ? reference_markdown(registry)
        : flags.type.empty() ? list_components(registry)
                             : describe_component(registry, flags.type));
}

}  // namespace

void add_look_commands(CLI::App& app) {
  const auto flags = std::make_shared<LookFlags>();

  CLI::App& explaining =
      *app.add_subcommand("explain", "Shows each output's columns, their types and origins, and what waits");
  flags->add_package_to(explaining);
  explaining.add_option("--format", flags->format, "dot is for Graphviz")
      ->check(CLI::IsMember({"text", "dot", "mermaid"}));
  explaining.callback([flags] {
    const Plan plan = Package::load(flags->package, runner_components()).plan(flags->options());
    print(explain(plan, static_cast<ExplainFormat>(read_choice(flags->format, choices(ExplainFormat())))));
  });

  CLI::App& previewing = *app.add_subcommand("preview", "Shows the first rows of any output, and writes nothing");
  flags->add_package_to(previewing);
  previewing.add_option("OUTPUT", flags->output, "id, id.error or id.NAME")->required();
  previewing.add_option("-n,--rows", flags->rows, "Default: 10");
  flags->add_limits_to(previewing);
  previewing.callback([flags] { show_preview(*flags); });

  CLI::App& inspecting =
      *app.add_subcommand("inspect", "Reads a whole file, says what it holds, and prints a source node for it");
  inspecting.preparse_callback([flags, &inspecting](size_t) { flags->file.add_to(inspecting); });
  flags->add_limits_to(inspecting);
  inspecting.callback([flags] {
    flags->spell_setting = std::bind_front(&FileFlags::spell, &flags->file);
    flags->file.with_flag_names([&] { inspect(*flags); });
  });

  CLI::App& components = *app.add_subcommand("components", "Lists the components, or the options of one");
  components.add_option("TYPE", flags->type, "Such as pivot");
  components.add_flag("--markdown", flags->markdown, "Prints the whole reference page");
  components.callback([flags] { show_components(*flags); });

  app.add_subcommand("schema", "Prints the JSON Schema of packages, for editors")->callback([] {
    print(package_schema(runner_components()).dump(1) + '\n');
  });
}

}  // namespace rowturn
