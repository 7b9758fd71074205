#include "core/options/options.hpp"

#include <charconv>

#include "core/base/unicode.hpp"
#include "core/convert/numbers.hpp"

namespace rowturn {
namespace {

constexpr auto kUnits = std::to_array<std::string_view>({"B", "KB", "MB", "GB", "TB"});

std::string read_path(const Json& json, OptionContext& reading) {
  std::string text;
  read_option(json, text, reading);
  if (text.empty() || text.find('\0') != std::string::npos) refuse_value(json, "a path");
  if (text == "-" || text == "/dev/stdin" || text == "/dev/stdout") return "-";
  return reading.within != nullptr && reading.within->from_command_line ? text : (reading.folder / text).string();
}

}  // namespace

void OptionContext::with_resolved(const Json& json, bool verbatim, const std::function<void(const Json&)>& read) {
  const std::optional<Resolved> resolved = within == nullptr && resolve ? resolve(json, verbatim) : std::nullopt;
  if (!resolved) return read(json);
  within = &*resolved;
  Problems problems;
  problems.attempt({}, [&] { read(resolved->value); });
  within = nullptr;
  problems.raise();
}

void Options::read(const Json& object, OptionContext& reading) const {
  const auto entry_for = [&](std::string_view name) { return std::ranges::find(entries_, name, &Entry::name); };
  if (!object.is_object()) {
    if (shorthand_.empty()) refuse_value(object, "an object");
    entry_for(shorthand_)->read(object, reading);
    return;
  }
  Problems problems;
  for (const auto& item : object.items()) {
    const auto entry = entry_for(item.key());
    if (entry == entries_.end()) {
      std::vector<std::string_view> names(entries_.size());
      std::ranges::transform(entries_, names.begin(), &Entry::name);
      problems.add({}, fmt::format("there is no option {}{}", quote(item.key()), suggest(item.key(), names)));
      continue;
    }
    reading.option = item.key();
    problems.attempt(item.key(), [&] { entry->read(item.value(), reading); });
  }
  for (const Entry& entry : entries_) {
    if (entry.required && !object.contains(entry.name))
      problems.add(entry.name, fmt::format("is required ({})", entry.help.substr(0, entry.help.size() - 1)));
  }
  problems.raise();
}

Json Options::schema() const {
  Json object{{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
  Json shorthand;
  for (const Entry& entry : entries_) {
    Json value = entry.schema();
    if (entry.name == shorthand_) shorthand = {{"allOf", {value, {{"not", {{"type", "object"}}}}}}};
    Json property{{"description", entry.help}};
    if (value.contains("default")) property["default"] = value["default"];
    value.erase("default");
    property.update(or_deferred(std::move(value)));
    object["properties"][entry.name] = std::move(property);
    if (entry.required) object["required"].push_back(entry.name);
  }
  return shorthand_.empty() ? object : Json{{"anyOf", {shorthand, object}}};
}

ByteSize ByteSize::parse(std::string_view text) {
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count, std::chars_format::fixed);
  const std::string unit = fold_case(trim(text.substr(end - text.data())));
  for (const std::string_view name : kUnits) {
    const std::string letter = fold_case(name.substr(0, name.size() - 1));
    const bool named = unit == letter || unit == letter + "b" || unit == letter + "ib";
    if (error == std::errc() && named && count >= 1 && count < 0x1p62) return {static_cast<size_t>(count)};
    count *= 1024;
  }
  refuse("{} is not a size; write it as in 256MB or 2GB", quote(text));
}

std::string ByteSize::text() const {
  size_t unit = 0;
  size_t count = bytes;
  for (; unit + 1 < kUnits.size() && count > 0 && (count % 1024 == 0 || count >= 10'240); ++unit) count /= 1024;
  return fmt::format("{}{}", count, kUnits[unit]);
}

void refuse_value(const Json& json, std::string_view expected) {
  const std::string shown = json.is_string() ? quote(json.get<std::string>()) : json.is_primitive() ? json.dump() : "";
  refuse("must be {}, not {}", expected, shown.empty() ? (json.is_array() ? "a list" : "an object") : shown);
}

std::string scalar_text(const Json& json) { return json.is_string() ? json.get<std::string>() : json.dump(); }

bool survives_as_json(std::string_view number) {
  return Json::parse(number).is_number_integer() || float_keeps(number, {.decimal = '.'});
}

Json or_deferred(Json schema) { return {{"anyOf", {std::move(schema), {{"$ref", "#/$defs/deferred"}}}}}; }

size_t read_choice(const Json& json, std::span<const std::string_view> names) {
  const std::string word = scalar_text(json);
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) refuse("{} is not a choice{}", quote(word), suggest(word, names));
  return found - names.begin();
}

// A parameter with no default arrives as text, so text is accepted for a bool or a number.
void read_option(const Json& json, bool& value, OptionContext&) {
  const std::string word = scalar_text(json);
  if (word != "true" && word != "false") refuse_value(json, "true or false");
  value = word == "true";
}

void read_option(const Json& json, size_t& value, OptionContext&) {
  const std::string digits = scalar_text(json);
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) refuse_value(json, "a whole number, 0 or more");
}

void read_option(const Json& json, char& value, OptionContext&) {
  std::string text = json.is_string() ? json.get<std::string>() : "";
  if (text == "\\t" || text == "tab") text = "\t";
  if (text.size() != 1 || text[0] == '\n' || text[0] == '\r' || text[0] == '\0') {
    refuse_value(json, "one ASCII character other than a line end");
  }
  value = text[0];
}

// A year is a usual column name, so a number is taken as its text.
void read_option(const Json& json, std::string& value, OptionContext&) {
  if (!json.is_string() && !json.is_number_integer()) refuse_value(json, "text");
  value = scalar_text(json);
}

void read_option(const Json& json, Verbatim& value, OptionContext& reading) { read_option(json, value.text, reading); }

void read_option(const Json& json, Json& value, OptionContext& reading) {
  value = json;
  for (size_t i = 0; json.is_array() && i < json.size(); ++i) read_value(json[i], value[i], reading);
}

void read_option(const Json& json, InputPath& value, OptionContext& reading) {
  value.text = read_path(json, reading);
  value.folder = value.text.size() - std::min(value.text.size(), scalar_text(json).size());
  for (size_t i = 0; i < value.text.size(); ++i) {
    if (value.text[i] == '\\' ||
        (i < value.folder && std::string_view("*?[").find(value.text[i]) != std::string_view::npos)) {
      value.pattern += '\\';
    }
    value.pattern += value.text[i];
  }
  reading.files_read.push_back({reading.option, value.text});
}

void read_option(const Json& json, OutputPath& value, OptionContext& reading) {
  value.text = read_path(json, reading);
  value.at_once = reading.writes_at_once;
  reading.files_written.push_back({reading.option, value.text});
}

void read_option(const Json& json, Reference& value, OptionContext& reading) {
  read_option(json, value.output, reading);
  reading.reference = {reading.option, value.output};
}

void read_option(const Json& json, ByteSize& value, OptionContext&) { value = ByteSize::parse(scalar_text(json)); }

Json option_schema(Of<bool>) { return {{"type", "boolean"}}; }
Json option_schema(Of<size_t>) { return {{"type", "integer"}, {"minimum", 0}}; }
Json option_schema(Of<char>) { return {{"type", "string"}, {"minLength", 1}}; }
Json option_schema(Of<std::string>) { return {{"type", {"string", "integer"}}}; }
Json option_schema(Of<Verbatim>) { return {{"type", "string"}}; }
Json option_schema(Of<Json>) { return Json::object(); }
Json option_schema(Of<InputPath>) { return {{"type", "string"}}; }
Json option_schema(Of<OutputPath>) { return {{"type", "string"}}; }
Json option_schema(Of<Reference>) { return {{"type", "string"}}; }
Json option_schema(Of<ByteSize>) { return {{"type", {"string", "integer"}}}; }

}  // namespace rowturn
