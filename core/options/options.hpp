#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.hpp"

// A component states each option once, tied to a member. Reading, did-you-mean messages, the JSON Schema and the
// reference page all come from that statement. A member may be of any type that has a `read_option` and an
// `option_schema`: those below, an enumeration with `choices`, or a struct with a `declare` of its own.

namespace rowturn {

using Json = nlohmann::ordered_json;

/// An expression or a query: text in which `${name}` is left as it is.
struct Verbatim {
  std::string text;
  bool operator==(const Verbatim&) const = default;
};

/// The surroundings in which one node's options are read, and what they turn out to refer to.
struct OptionContext {
  struct Resolved {
    Json value;
    bool from_command_line = false;  ///< so that a relative path starts at the working directory
  };
  struct Mention {
    std::string option;
    std::string name;
  };

  std::filesystem::path folder;  ///< where relative paths start
  /// Gives the value of a property expression or of a string with parameters, and nothing for any other.
  std::function<std::optional<Resolved>(const Json&, bool verbatim)> resolve;
  const Resolved* within = nullptr;  ///< set while the result of that is read, which is not resolved again

  std::string option;  ///< the one being read
  std::vector<Mention> files_read;
  std::vector<Mention> files_written;
  std::optional<Mention> reference;
  std::vector<std::string> secrets;
  bool infers = false;
  bool writes_at_once = false;  ///< as a tap does

  void with_resolved(const Json& json, bool verbatim, const std::function<void(const Json&)>& read);
};

/// Reads a value that may be a parameter or a property expression.
template <class T>
void read_value(const Json& json, T& value, OptionContext& reading);

/// The declared options of a component, or of an object inside one.
class Options {
 public:
  struct Entry {
    std::string_view name;
    std::string_view help;
    bool required;
    std::function<void(const Json&, OptionContext&)> read;
    std::function<Json()> schema;
  };

  /// An option whose default is the member's present value.
  template <class T>
  void optional(std::string_view name, T& member, std::string_view help) {
    add(name, member, help, false);
  }
  template <class T>
  void required(std::string_view name, T& member, std::string_view help) {
    add(name, member, help, true);
  }
  /// Lets anything but an object stand for an object with this one option.
  void shorthand(std::string_view name) { shorthand_ = name; }

  /// Sets the members, or throws a PackageError with everything that is wrong.
  void read(const Json& object, OptionContext& reading) const;
  Json schema() const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  template <class T>
  void add(std::string_view name, T& member, std::string_view help, bool required);

  std::vector<Entry> entries_;
  std::string_view shorthand_;
};

/// A JSON object whose keys are the user's own names, in order.
template <class T>
struct Named : std::vector<std::pair<std::string, T>> {};

/// A file to read or write; `-` is standard input or output.
struct Path {
  std::string text;
  bool is_standard() const { return text == "-"; }
};
struct InputPath : Path {
  std::string pattern;  ///< as a glob, in which only what the user wrote is special
  size_t folder = 0;    ///< how much of `text` stands before what the user wrote
};
struct OutputPath : Path {
  bool at_once = false;  ///< written as the run goes, not at the commit
};

/// Another node's output that this node must see whole before it can start.
struct Reference {
  std::string output;
};

/// A number of bytes, written as 1024 or "64MB".
struct ByteSize {
  size_t bytes = 0;
  static ByteSize parse(std::string_view text);
  std::string text() const;
};

/// Picks an overload by the option's type.
template <class T>
struct Of {};

[[noreturn]] void refuse_value(const Json& json, std::string_view expected);
/// A string as it is, and a number or bool as it is written.
std::string scalar_text(const Json& json);
/// Whether a JSON number keeps all its digits when it is parsed.
bool survives_as_json(std::string_view number);
/// Allows a parameter or a property expression in place of a value.
Json or_deferred(Json schema);

void read_option(const Json& json, bool& value, OptionContext& reading);
void read_option(const Json& json, size_t& value, OptionContext& reading);
void read_option(const Json& json, char& value, OptionContext& reading);
void read_option(const Json& json, std::string& value, OptionContext& reading);
void read_option(const Json& json, Verbatim& value, OptionContext& reading);
void read_option(const Json& json, Json& value, OptionContext& reading);
void read_option(const Json& json, InputPath& value, OptionContext& reading);
void read_option(const Json& json, OutputPath& value, OptionContext& reading);
void read_option(const Json& json, Reference& value, OptionContext& reading);
void read_option(const Json& json, ByteSize& value, OptionContext& reading);
Json option_schema(Of<bool>);
Json option_schema(Of<size_t>);
Json option_schema(Of<char>);
Json option_schema(Of<std::string>);
Json option_schema(Of<Verbatim>);
Json option_schema(Of<Json>);
Json option_schema(Of<InputPath>);
Json option_schema(Of<OutputPath>);
Json option_schema(Of<Reference>);
Json option_schema(Of<ByteSize>);

template <class T>
concept Choice = std::is_enum_v<T>;
template <class T>
concept Declared = requires(T value, Options options) { value.declare(options); };

size_t read_choice(const Json& json, std::span<const std::string_view> names);

template <Choice T>
void read_option(const Json& json, T& value, OptionContext&) {
  value = static_cast<T>(read_choice(json, choices(value)));
}
template <Choice T>
Json option_schema(Of<T>) {
  return {{"enum", choices(T{})}};
}

/// A struct may add `check()`, to refuse options that do not go together.
template <Declared T>
void read_option(const Json& json, T& value, OptionContext& reading) {
  Options options;
  value.declare(options);
  options.read(json, reading);
  if constexpr (requires { value.check(); }) value.check();
}
template <Declared T>
Json option_schema(Of<T>) {
  T value;
  Options options;
  value.declare(options);
  return options.schema();
}

template <class T>
void read_option(const Json& json, std::optional<T>& value, OptionContext& reading) {
  read_option(json, value.emplace(), reading);
}
template <class T>
Json option_schema(Of<std::optional<T>>) {
  return option_schema(Of<T>());
}

template <class T>
void read_option(const Json& json, std::vector<T>& list, OptionContext& reading) {
  list.clear();
  if (!json.is_array()) return read_option(json, list.emplace_back(), reading);
  Problems problems;
  for (const Json& item : json) {
    problems.attempt(fmt::format("[{}]", list.size()), [&] { read_value(item, list.emplace_back(), reading); });
  }
  problems.raise();
}
template <class T>
Json option_schema(Of<std::vector<T>>) {
  const Json item = option_schema(Of<T>());
  return {{"anyOf", {{{"type", "array"}, {"items", or_deferred(item)}}, item}}};
}

template <class T>
void read_option(const Json& json, Named<T>& named, OptionContext& reading) {
  if (!json.is_object()) refuse_value(json, "an object");
  Problems problems;
  for (const auto& item : json.items()) {
    problems.attempt(item.key(),
                     [&] { read_value(item.value(), named.emplace_back(item.key(), T()).second, reading); });
  }
  problems.raise();
}
template <class T>
Json option_schema(Of<Named<T>>) {
  return {{"type", "object"}, {"additionalProperties", or_deferred(option_schema(Of<T>()))}};
}

template <class T>
void read_value(const Json& json, T& value, OptionContext& reading) {
  constexpr bool kVerbatim = std::is_same_v<T, Verbatim> || std::is_same_v<T, std::optional<Verbatim>>;
  reading.with_resolved(json, kVerbatim, [&](const Json& resolved) { read_option(resolved, value, reading); });
}

/// The default to show for a member, or null.
template <class T>
Json shown_default(const T& value) {
  if constexpr (Choice<T>) {
    return name_of(value);
  } else if constexpr (std::is_same_v<T, char>) {
    return value == 0 ? Json() : Json(std::string(1, value));
  } else if constexpr (std::is_same_v<T, ByteSize>) {
    return value.text();
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<std::string>>) {
    return value.empty() ? Json() : Json(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return {};
  }
}

template <class T>
void Options::add(std::string_view name, T& member, std::string_view help, bool required) {
  const auto read = [&member](const Json& json, OptionContext& reading) { read_value(json, member, reading); };
  const auto schema = [&member, required] {
    Json described = option_schema(Of<T>());
    if (Json value = shown_default(member); !required && !value.is_null()) described["default"] = std::move(value);
    return described;
  };
  entries_.push_back({name, help, required, read, schema});
}

}  // namespace rowturn
