#include "core/base/errors.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/unicode.hpp"
#include "core/base/warnings.hpp"

namespace rowturn {
namespace {

constexpr size_t kLongestQuoted = 120;
constexpr size_t kMostListed = 12;

Diagnostic describe(const std::vector<Problem>& problems) {
  std::string text;
  std::vector<Mention> mentions;
  for (const Problem& problem : problems) {
    if (!text.empty()) text += '\n';
    if (!problem.node.empty()) text += fmt::format("node {}: ", quote(problem.node));
    if (!problem.option.empty()) text += problem.option + ": ";
    for (const Mention& mention : problem.mentions) mentions.emplace_back(mention).start += text.size();
    text += problem.message;
  }
  return {std::move(text), std::move(mentions)};
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

std::span<const std::string_view> choices(Code) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"conversion", "overflow", "expression", "no_match", "truncation",
                                       "malformed_row", "encoding", "duplicate_key", "unmatched_key", "rejected"});
  return kNames;
}

std::span<const std::string_view> choices(Warning::Code) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"titles", "header_like_data", "repeated_name", "repeated_header", "quoted_rows", "total_row", "near_keys"});
  return kNames;
}

PackageError::PackageError(std::vector<Problem> found)
    : runtime_error(describe(found).text), problems(std::move(found)) {}

PackageError PackageError::of(Diagnostic refusal) {
  return PackageError({{.message = std::move(refusal.text), .mentions = std::move(refusal.mentions)}});
}

Diagnostic PackageError::diagnostic() const { return describe(problems); }

RunError::RunError(Code why, const Diagnostic& message) : RunError(diagnose("{}: {}", name_of(why), message)) {
  code = why;
}

RunError RunError::reworded(Diagnostic message) const {
  RunError copy = *this;
  static_cast<std::runtime_error&>(copy) = std::runtime_error(message.text);
  copy.diagnostic = std::move(message);
  return copy;
}

void Problems::add(std::string_view option, Diagnostic message) {
  found_.push_back(
      {.option = std::string(option), .message = std::move(message.text), .mentions = std::move(message.mentions)});
}

void Problems::absorb(const PackageError& error, std::string_view node, std::string_view option) {
  for (Problem problem : error.problems) {
    if (problem.node.empty()) problem.node = node;
    const bool joined = option.empty() || problem.option.empty() || problem.option.front() == '[';
    problem.option = fmt::format("{}{}{}", option, joined ? "" : ".", problem.option);
    found_.push_back(std::move(problem));
  }
}

void Problems::raise() const {
  if (!found_.empty()) throw PackageError(found_);
}

std::string quote(std::string_view text) {
  const std::string_view shown = first_characters(text, kLongestQuoted);
  std::string content = printable(shown) + (shown.size() < text.size() ? "..." : "");
  if (!content.contains('"')) return '"' + content + '"';
  // Where a value ends must be plain to see, so that none of it is taken for the message's own words.
  if (!content.contains('\'')) return '\'' + content + '\'';
  for (size_t at = 0; (at = content.find('"', at)) != std::string::npos; at += 2) content.insert(at, 1, '"');
  return '"' + content + '"';
}

std::string point_at(std::string_view text, size_t at) {
  constexpr size_t kAround = 60;
  size_t start = std::max(text.substr(0, at).find_last_of("\r\n") + 1, at - std::min(at, kAround));
  while (start < at && !starts_character(text[start])) ++start;
  const size_t before = count_characters(text.substr(start, at - start));
  std::string line(first_characters(text.substr(start, text.find_first_of("\r\n", at) - start), before + kAround));
  std::ranges::replace(line, '\t', ' ');
  return fmt::format(" at character {}\n    {}\n    {:>{}}", count_characters(text.substr(0, at)) + 1, line, "^",
                     before + 1);
}

std::string suggest(std::string_view wrong, std::span<const std::string_view> valid) {
  const std::string typed = fold_case(first_characters(wrong, kLongestQuoted));
  size_t least = std::max<size_t>(2, typed.size() / 3) + 1;
  least = std::min(least, std::max<size_t>(typed.size(), 1));
  std::optional<std::string_view> nearest;
  for (const std::string_view name : valid) {
    if (const size_t distance = edit_distance(typed, fold_case(first_characters(name, kLongestQuoted)));
        distance < least) {
      least = distance;
      nearest = name;
    }
  }
  if (nearest) return fmt::format("; did you mean {}?", quote(*nearest));
  std::string listed;
  for (const std::string_view name : valid.first(std::min(valid.size(), kMostListed))) {
    listed += (listed.empty() ? "; choose from " : ", ") + quote(name);
  }
  return valid.size() > kMostListed ? fmt::format("{} and {} more", listed, valid.size() - kMostListed) : listed;
}

}  // namespace rowturn
