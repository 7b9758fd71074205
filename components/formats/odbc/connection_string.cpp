#include "components/formats/odbc/connection_string.hpp"

#include <re2/re2.h>

#include <map>

#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

struct Attribute {
  std::string key;    ///< in lower case
  std::string value;  ///< as written
};

std::vector<Attribute> settings_of(absl::string_view text) {
  static const RE2 kSetting(R"(([^;=]*)=\s*(\{(?:[^}]|\}\})*\}|[^;]*))");
  std::vector<Attribute> settings;
  for (std::string key, value; RE2::FindAndConsume(&text, kSetting, &key, &value);) {
    settings.push_back({fold_case(trim(key)), value});
  }
  return settings;
}

bool is_secret(const Attribute& setting) {
  static const RE2 kKey("pwd|pass|secret|token|key$|credential");
  return RE2::PartialMatch(setting.key, kKey);
}

std::string without_braces(const std::string& value) {
  std::string inner;
  if (!RE2::FullMatch(value, R"((?s)\{(.*)\})", &inner)) return value;
  RE2::GlobalReplace(&inner, R"(\}\})", "}");
  return inner;
}

/// Some drivers hand a second connection string on to their client library. That may cut a password at a space or an
/// equals sign and quote the piece that it cannot read, so each piece is a secret too.
std::vector<std::string> inner_secrets(const std::string& value) {
  static const RE2 kPassword(
      R"((?is)(?:pwd|password)\s*=\s*('(?:[^'\\]|\\.)*'\S*|.*?))"
      R"((?:\s+(?:host|hostaddr|port|dbname|user|options|ssl\w+|connect_timeout|application_name)\s*=|$))");
  static const RE2 kInAddress(R"(://[^:/@]*:(.*)@)");
  static const RE2 kPiece(R"(([^\s=']+))");
  std::vector<std::string> secrets;
  for (const RE2* pattern : {&kPassword, &kInAddress}) {
    absl::string_view rest = value;
    for (absl::string_view password; RE2::FindAndConsume(&rest, *pattern, &password);) {
      secrets.insert(secrets.end(), {value, std::string(password)});
      for (std::string piece; RE2::FindAndConsume(&password, kPiece, &piece);) secrets.push_back(piece);
    }
  }
  return secrets;
}

std::multimap<std::string, std::string> plain_settings(const std::string& text) {
  std::multimap<std::string, std::string> plain;
  for (const Attribute& setting : settings_of(text)) plain.emplace(setting.key, without_braces(setting.value));
  return plain;
}

}  // namespace

bool ConnectionString::says_the_same_as(const ConnectionString& other) const {
  return plain_settings(text) == plain_settings(other.text);
}

std::string ConnectionString::session_setup() const {
  std::string setup;
  for (const auto& [key, value] : plain_settings(text)) {
    if (key == "connsettings" || key == "initstmt" || (key == "pqopt" && value.contains("options"))) setup += value;
  }
  return setup;
}

std::string ConnectionString::with(std::string_view defaults) const {
  const std::vector<Attribute> given = settings_of(text);
  std::string all = text;
  for (const Attribute& setting : settings_of(defaults)) {
    if (std::ranges::count(given, setting.key, &Attribute::key) > 0) continue;
    all += fmt::format("{}{}={}", all.ends_with(';') ? "" : ";", setting.key, setting.value);
  }
  return all;
}

void read_option(const Json& json, ConnectionString& connection, OptionContext& reading) {
  // The usual refusal would quote the value.
  if (json.is_string()) connection.text = json.get<std::string>();
  const std::vector<Attribute> settings = settings_of(connection.text);
  if (settings.empty()) refuse(R"(expected an ODBC connection string, such as "DSN=name" or "Driver=...;Server=...")");
  reading.secrets.push_back(connection.text);
  for (const Attribute& setting : settings) {
    if (is_secret(setting))
      reading.secrets.insert(reading.secrets.end(), {setting.value, without_braces(setting.value)});
    reading.secrets.append_range(inner_secrets(without_braces(setting.value)));
  }
}

Json option_schema(Of<ConnectionString>) { return {{"type", "string"}}; }

}  // namespace rowturn
