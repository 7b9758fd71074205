#include "components/shared/expression/cursor.hpp"
#include "components/transforms/unpivot/groups.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

bool is_word_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.' ||
         (letter & 0x80) != 0;
}

class StatementParser : Cursor {
 public:
  explicit StatementParser(std::string_view text) : Cursor(text, is_word_character) {}

  std::vector<Group> parse() {
    if (!keyword("unpivot")) expected("UNPIVOT");
    std::vector<Group> groups;
    do {
      groups.push_back(group());
    } while (take(',') || peek() == '(');
    take(';');
    if (peek(); at_ < text_.size()) expected("another group in brackets");
    return groups;
  }

 private:
  Group group() {
    if (!take('(')) expected("(");
    Group entries;
    do {
      const Value value = entry();
      const bool renamed = keyword("as");
      if (!renamed && !value.column) expected("AS and a name for the constant");
      std::string name = renamed ? identifier() : value.column.value_or("");
      if (std::ranges::count(entries, name, &Group::value_type::first) > 0)
        refuse("a group names {} twice", quote(name));
      entries.emplace_back(std::move(name), value);
    } while (take(','));
    if (!take(')')) expected("a comma, AS or )");
    return entries;
  }

  Value entry() {
    if (peek() == '\'') return {.constant = Json(quoted('\''))};
    if (keyword("null")) return {.constant = Json()};
    if (!is_digit(peek()) && peek() != '-') return {.column = identifier()};
    const size_t start = at_++;
    while (at_ < text_.size() && (is_word_character(text_[at_]) || text_[at_] == '-' || text_[at_] == '+')) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    const Json number = Json::parse(word, nullptr, false);
    if (number.is_number() && survives_as_json(word)) return {.constant = number};
    at_ = start;
    expected("a number of up to 15 digits, or a name in double quotes");
  }

  std::string identifier() {
    if (peek() == '"') return quoted('"');
    const std::string_view name = word();
    if (name.empty()) expected("a column's name");
    at_ += name.size();
    return std::string(name);
  }

  /// A doubled mark stands for one.
  std::string quoted(char mark) {
    std::string content;
    do {
      const size_t end = text_.find(mark, at_ + 1);
      if (end == std::string_view::npos) expected("this quote to be closed");
      content += text_.substr(at_ + 1, end - at_);
      at_ = end + 1;
    } while (at_ < text_.size() && text_[at_] == mark);
    content.pop_back();
    return content;
  }

  bool take(char mark) { return peek() == mark && ++at_ > 0; }
  bool keyword(std::string_view name) { return equal_ignoring_ascii_case(word(), name) && (at_ += name.size()) > 0; }
};

}  // namespace

std::vector<Group> parse_statement(std::string_view statement) { return StatementParser(statement).parse(); }

}  // namespace rowturn
