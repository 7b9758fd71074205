#include "components/formats/jsonl/json_line.hpp"

#include <charconv>
#include <set>

#include "core/base/unicode.hpp"
#include "core/convert/digits.hpp"
#include "core/convert/keys.hpp"
#include "core/options/options.hpp"

namespace rowturn {
namespace {

std::string_view without_trailing_blanks(std::string_view token) {
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  return token;
}

/// On demand, simdjson does not check what it passes over.
[[gnu::noinline]] bool is_json(std::string_view text) { return Json::accept(text); }

/// Reads the null, bool or number at `at`, and returns its end; null if there is none. JSON sets no limit to a number.
[[gnu::always_inline]] inline const char* read_bare(const char* at, JsonLine::Member& member) {
  const char* const start = at;
  if (*at > '9') {
    const size_t size = *at == 'f' ? 5 : 4;
    const bool is_null = std::memcmp(at, "null", 4) == 0;
    member = {member.key, is_null ? std::string_view() : std::string_view(at, size),
              is_null ? Kind::undeclared : Kind::boolean};
    return is_null || std::memcmp(at, "true", 4) == 0 || std::memcmp(at, "false", 5) == 0 ? at + size : nullptr;
  }
  const auto digits = [&at] {
    const char* first = at;
    for (size_t run = 8; run == 8; at += run) run = std::countr_zero(non_digits(load<uint64_t>(at) ^ kZeros)) / 8;
    return at > first;
  };
  at += *at == '-' ? 1 : 0;
  bool sound = !(at[0] == '0' && is_digit(at[1])) && digits();
  const char* const whole_end = at;
  if (*at == '.') {
    ++at;
    sound = digits() && sound;
  }
  if (*at == 'e' || *at == 'E') {
    at += at[1] == '+' || at[1] == '-' ? 2 : 1;
    sound = digits() && sound;
  }
  member.text = {start, at};
  int64_t value = 0;
  member.kind = at != whole_end                                                                     ? Kind::float64
                : at - start <= kInt64Digits || std::from_chars(start, at, value).ec == std::errc() ? Kind::int64
                                                                                                    : Kind::decimal;
  return sound ? at : nullptr;
}

}  // namespace

[[gnu::always_inline]] inline bool JsonLine::read_value(simdjson::ondemand::value& value, bool is_plain,
                                                        Member& member) {
  const std::string_view token = without_trailing_blanks(value.raw_json_token());
  if (token.empty()) return false;
  if (token[0] == '"') {
    member.kind = Kind::string;
    member.text = token.substr(1, token.size() - 2);
    return (is_plain ? value.get_raw_json_string().error() : value.get_string().get(member.text)) == simdjson::SUCCESS;
  }
  if (token[0] == '{' || token[0] == '[') {
    if (value.raw_json().get(member.text) != simdjson::SUCCESS) return false;
    member.text = without_trailing_blanks(member.text);
    return is_json(member.text);
  }
  return read_bare(token.data(), member) == token.end();
}

bool JsonLine::parse(std::string_view line, bool is_plain) {
  members_.clear();
  joints_.clear();
  const char* joint = line.data();
  simdjson::ondemand::document document;
  simdjson::ondemand::object object;
  if (parser_.iterate(line, line.size() + simdjson::SIMDJSON_PADDING).get(document) != simdjson::SUCCESS ||
      document.get_object().get(object) != simdjson::SUCCESS) {
    return false;
  }
  for (auto found : object) {
    if (found.error() != simdjson::SUCCESS) return false;
    simdjson::ondemand::field& field = found.value_unsafe();
    Member& member = members_.emplace_back();
    // Without an escape, keys and strings can stay where they are.
    if (is_plain) member.key = field.escaped_key();
    if (!is_plain && field.unescaped_key().get(member.key) != simdjson::SUCCESS) return false;
    const std::string_view token = without_trailing_blanks(field.value().raw_json_token());
    if (!read_value(field.value(), is_plain, member)) return false;
    joints_.emplace_back(std::exchange(joint, token.end()), token.begin());
  }
  joints_.emplace_back(joint, line.end());
  return document.at_end();
}

bool JsonLine::read_like_last(std::string_view line) {
  const char* at = line.data();
  const std::string_view* joint = joints_.data();
  for (Member& member : members_) {
    const std::string_view found(at, std::min<size_t>(joint->size(), line.end() - at));
    if (head_of<2>(found) != head_of<2>(*joint) || (joint->size() > 16 && found != *joint)) return false;
    at += (joint++)->size();
    if (*at != '"') {
      if ((at = read_bare(at, member)) == nullptr) return false;
      continue;
    }
    const auto* end = static_cast<const char*>(std::memchr(at + 1, '"', line.end() - at - 1));
    if (end == nullptr) return false;
    member = {member.key, {at + 1, end}, Kind::string};
    at = end + 1;
  }
  return std::string_view(at, line.end()) == *joint;
}

bool JsonLine::repeats_a_key() const {
  const std::span<const Member> members = members_;
  constexpr size_t kFewKeys = 128;
  if (members.size() > kFewKeys) {
    std::vector<size_t> hashes;
    for (const Member& member : members) hashes.push_back(std::hash<std::string_view>()(member.key));
    std::ranges::sort(hashes);
    if (std::ranges::adjacent_find(hashes) == hashes.end()) return false;
    std::set<std::string_view> keys;
    for (const Member& member : members) keys.insert(member.key);
    return keys.size() < members.size();
  }
  // Keys are compared only if their bits in a small filter collide.
  uint64_t seen = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    const std::string_view key = members[i].key;
    const uint64_t bit =
        uint64_t{1} << (key.empty() ? 0 : (key.size() * 11 + key.back() + key.front() * size_t{5}) % 64);
    if ((seen & bit) != 0 && std::ranges::count(members.first(i), key, &Member::key) > 0) return true;
    seen |= bit;
  }
  return false;
}

std::string_view JsonLine::read(std::string_view line, bool is_plain) {
  same_keys_ = is_plain && !joints_.empty() && read_like_last(line);
  if (same_keys_) return {};
  const std::string_view flaw = !parse(line, is_plain) ? "is not a JSON object"
                                : repeats_a_key()      ? "has a key twice"
                                                       : "";
  const auto is_nested = [](const Member& member) { return member.kind == Kind::undeclared && !member.text.empty(); };
  if (!flaw.empty() || !is_plain || std::ranges::any_of(members_, is_nested)) joints_.clear();
  return flaw;
}

}  // namespace rowturn
