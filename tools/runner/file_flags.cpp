#include "tools/runner/file_flags.hpp"

#include <re2/re2.h>

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "core/base/unicode.hpp"
#include "pipelines/inspect/reference.hpp"
#include "pipelines/load/json_text.hpp"
#include "pipelines/run/file_nodes.hpp"
#include "tools/runner/components.hpp"

namespace rowturn {
namespace {

constexpr std::string_view kSwitch = "true, false";

bool is_list(std::string_view takes) { return takes.starts_with("list of") || takes == "selector"; }

/// Divides at commas, but not those of decimal(9,2).
std::vector<std::string> comma_separated(std::string_view text) {
  std::vector<std::string> items(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (letter == ',' && depth <= 0) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  return items;
}

/// JSON if it starts like JSON. Otherwise a list is divided at commas, and `types` at commas and equals signs.
Json flag_value(const std::string& option, std::string_view takes, const std::vector<std::string>& words) {
  const std::string& last = words.back();
  const bool list = is_list(takes);
  Json scalar = Json::parse(last, nullptr, false);
  if ((takes == "number" && scalar.is_number_unsigned()) || (takes == kSwitch && scalar.is_boolean())) return scalar;
  if (scalar.is_null() && (option == "quote" || option == "fill")) return scalar;
  if (!std::ranges::all_of(words, is_utf8)) refuse("it is not UTF-8");
  if (last.size() > 1 && (last.starts_with('{') || last.starts_with('[')) && (option != "names" || list)) {
    return parse_json(last);
  }
  if (!list && (option != "types" || last.find('=') == std::string::npos)) return FileFlags::verbatim(last);
  Json value = list ? Json::array() : Json::object();
  for (const std::string& word : words) {
    for (const std::string& item : comma_separated(word)) {
      const size_t equals = item.rfind('=');
      if (!list && equals == std::string::npos) refuse("write it as COLUMN=TYPE,COLUMN=TYPE");
      if (!list) value[item.substr(0, equals)] = item.substr(equals + 1);
      if (list && (!word.empty() || option == "null")) value.push_back(FileFlags::verbatim(item));
    }
  }
  return value;
}

/// A setting's value as a shell takes it: a text bare, a list with commas, and an object as COLUMN=TYPE.
std::string as_argument(std::string json) {
  const Json value = Json::parse(json, nullptr, false);
  if (value.is_string()) json = value.get<std::string>();
  if (value.is_array()) json = fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), ","));
  if (std::string column, type; RE2::FullMatch(json, R"re(\{["'](.*)["']: "?([^"]*)"?\})re", &column, &type))
    json = column + "=" + type;
  return RE2::FullMatch(json, R"([\w=.,%-]+)") ? json : "'" + json + "'";
}

}  // namespace

std::string FileFlags::verbatim(std::string text) {
  RE2::GlobalReplace(&text, R"(\$\{)", "$${");
  return text;
}

void FileFlags::add_options(CLI::App& command, const std::string& type, bool of_source) {
  const Json schema = options_schema(runner_components().find(type));
  for (const auto& [option, described] : schema["properties"].items()) {
    const Flag* same = find(option, of_source);
    if (option == "path" || option == "measures_from" || (same != nullptr && same->of_source == of_source)) continue;
    std::string name = (same != nullptr ? "--source-" : "--") + option;
    std::ranges::replace(name, '_', '-');
    Flag& flag = flags_.emplace_back(option, name, of_source, what_it_takes(described));
    std::string help = described["description"];
    const bool is_choice = flag.takes.find(", ") != std::string::npos && flag.takes != kSwitch;
    if (is_choice) help += fmt::format(" One of {}.", flag.takes);
    if (is_choice && described.contains("default"))
      help += fmt::format(" Default: {}.", option == "input" ? "unsorted" : scalar_text(described["default"]));
    const auto keep = [&flag](const std::string& word) { flag.words.push_back(word); };
    // A script should not have to know which reshape has an option of the same name.
    if (of_source && same == nullptr && (option == "types" || option == "names")) name += ",--source-" + option;
    CLI::Option* added = flag.takes == kSwitch
                             ? command.add_flag(name, std::as_const(help))->each(keep)
                             : command.add_option_function<std::string>(name, keep, help)->trigger_on_parse();
    added
        ->type_name(flag.takes == kSwitch ? ""
                    : option == "types"   ? "COLUMN=TYPE"
                    : is_list(flag.takes) ? "LIST"
                                          : "VALUE")
        ->group(of_source ? "Reading the file" : "Reshaping");
  }
}

void FileFlags::add_to(CLI::App& command, const std::string& reshape) {
  command
      .add_option("FILE", path, "CSV, Excel, Parquet, Arrow or JSON Lines, by its ending; - for CSV on standard input")
      ->required();
  if (!reshape.empty()) add_options(command, reshape, false);
  for (const char* type : {"csv_source", "excel_source"}) add_options(command, type, true);
}

const FileFlags::Flag* FileFlags::find(std::string_view option, bool of_source) const {
  const Flag* found = nullptr;
  for (const Flag& flag : flags_) {
    if (flag.option == option && (found == nullptr || flag.of_source == of_source)) found = &flag;
  }
  return found;
}

Json FileFlags::given(bool of_source) const {
  Json options = Json::object();
  for (const Flag& flag : flags_) {
    if (flag.of_source != of_source || flag.words.empty()) continue;
    options[flag.option] = for_option(flag.name, [&] { return flag_value(flag.option, flag.takes, flag.words); });
  }
  return options;
}

Json FileFlags::node(const std::string& id) const {
  Json source{{"id", id}};
  source.update(node_for_file(verbatim(path), "source"));
  source.update(given(true));
  return source;
}

std::optional<std::string> FileFlags::spell(std::string_view node, const Setting& setting) const {
  const Flag* flag = find(setting.option, node == "input" || setting.of_source);
  if (flag == nullptr && setting.option != "max_errors") return std::nullopt;
  const std::string name = flag != nullptr ? flag->name : "--max-errors";
  return setting.value.empty() ? name : name + " " + as_argument(setting.value);
}

void FileFlags::with_flag_names(const std::function<void()>& step) const {
  try {
    step();
  } catch (const PackageError& error) {
    std::vector<Problem> problems;
    for (const Problem& problem : error.problems) {
      const bool of_source = problem.node == "input";
      std::string said = PackageError({{"", problem.option, problem.message}}).what();
      const size_t end = said.find_first_of(":.[");
      const Flag* flag = find(said.substr(0, end), of_source);
      problems.push_back({.message = flag != nullptr ? flag->name + said.substr(end) : said});
    }
    throw PackageError(std::move(problems));
  } catch (const RunError& error) {
    throw error.reworded(error.diagnostic.text +
                         (error.hint.empty() ? "" : "\nTo go on, add --errors FILE or --on-error ignore."));
  }
}

}  // namespace rowturn
