#include "pipelines/sql/queries.hpp"

#include <re2/re2.h>

#include "core/base/unicode.hpp"

namespace rowturn::sql {
namespace {

/// A word, a quoted text or name, a comment, or one other character.
struct Piece {
  std::string text;
  bool is_outer;  ///< outside all parentheses, and neither a space nor a comment

  bool is(std::string_view word) const { return is_outer && fold_case(text) == word; }
};
using Pieces = std::span<const Piece>;

/// A script has nowhere to bind values, so they take the place of the marks.
std::vector<Piece> pieces_with_values(const described::Scan& scan, const Phrases& phrases) {
  const RE2 pattern(fmt::format(R"((?s)({}(?:'[^']*')+|(?:"[^"]*")+|--[^\n]*|/\*.*?\*/|[\pL\pN_@#$]+|[^\0]))",
                                phrases.dialect.open == '[' ? R"(\[(?:[^\]]|\]\])*\]|)" : ""));
  std::vector<Piece> pieces;
  size_t marks = 0;
  int depth = 0;
  absl::string_view rest = scan.query;
  for (std::string text; RE2::Consume(&rest, pattern, &text);) {
    if (text == ";") continue;  // as in T-SQL's ";WITH"
    if (text == "?" && ++marks <= scan.marks.size()) {
      const Constant& value = scan.marks[marks - 1];
      text = fill(" {0}", {phrases.literal(value.column, value.type)}).text.substr(1);
    }
    depth -= text == ")" ? 1 : 0;
    const bool is_blank = text.find_first_of(" \t\r\n") == 0 || text.starts_with("--") || text.starts_with("/*");
    pieces.push_back({text, depth == 0 && !is_blank});
    depth += text == "(" ? 1 : 0;
  }
  if (marks != scan.marks.size() || !rest.empty()) refuse("query: cannot tell its marks from its texts");
  return pieces;
}

std::string joined(Pieces pieces) {
  std::string text;
  for (const Piece& piece : pieces) text += piece.text;
  return text;
}

/// Moves a leading WITH to `step`, and returns the rest.
Pieces lift_steps(Pieces pieces, QueryStep& step) {
  std::vector<size_t> outer;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].is_outer) outer.push_back(i);
  }
  if (outer.empty() || !pieces[outer[0]].is("with")) return pieces;
  for (size_t i = 1; i < outer.size(); ++i) {
    const Piece& before = pieces[outer[i - 1]];
    const Piece& piece = pieces[outer[i]];
    if (i == 1 || before.is(",")) {
      const bool is_quoted = piece.text.starts_with('"') || piece.text.starts_with('[');
      step.own_names.push_back(is_quoted ? piece.text.substr(1, piece.text.size() - 2) : piece.text);
    } else if (piece.is("select") || (before.is(")") && piece.is("("))) {
      step.own_steps = joined(pieces.subspan(outer[1], outer[i - 1] + 1 - outer[1]));
      return pieces.subspan(outer[i]);
    }
  }
  refuse("query: cannot find the SELECT after its WITH");
}

bool is_only_ordered(Pieces pieces) {
  const auto has = [&](std::string_view word) {
    return std::ranges::any_of(pieces, [&](const Piece& piece) { return piece.is(word); });
  };
  // The TOP of one branch does not limit the rows that are ordered.
  const bool has_branches = has("union") || has("except") || has("intersect");
  return has("order") && !has("offset") && (has_branches || !has("top"));
}

}  // namespace

QueryStep as_step(const described::Scan& scan, const Phrases& phrases) {
  const std::vector<Piece> all = pieces_with_values(scan, phrases);
  QueryStep step;
  const Pieces select = phrases.dialect.nests_steps ? Pieces(all) : lift_steps(all, step);
  step.select = joined(select);
  if (is_only_ordered(select)) step.select = phrases.say("ordered step", {{step.select}}).text;
  return step;
}

}  // namespace rowturn::sql
