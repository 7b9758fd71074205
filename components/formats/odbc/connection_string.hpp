#pragma once

#include "core/options/options.hpp"

namespace rowturn {

/// ODBC's `key=value;key={value}`. Reading the option makes the whole text, and each password in it, a secret.
struct ConnectionString {
  std::string text;

  /// The text with those of the `defaults`, written in the same way, that it does not set itself.
  std::string with(std::string_view defaults) const;
  /// Whether it has the same settings, in any order and spelling.
  bool says_the_same_as(const ConnectionString& other) const;
  /// The statements and options that it has the server start a session with.
  std::string session_setup() const;
};
void read_option(const Json& json, ConnectionString& connection, OptionContext& reading);
Json option_schema(Of<ConnectionString>);

}  // namespace rowturn
