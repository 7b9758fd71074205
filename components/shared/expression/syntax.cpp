#include "components/shared/expression/syntax.hpp"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "components/shared/expression/cursor.hpp"
#include "core/base/errors.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

using Form = Syntax::Form;

/// Longer operators stand before those that they start with.
constexpr auto kBinary = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                          {"&&", 2},
                                                                          {"|", 3},
                                                                          {"^", 4},
                                                                          {"&", 5},
                                                                          {"==", 6},
                                                                          {"!=", 6},
                                                                          {"<=", 7},
                                                                          {">=", 7},
                                                                          {"<", 7},
                                                                          {">", 7},
                                                                          {"+", 8},
                                                                          {"-", 8},
                                                                          {"*", 9},
                                                                          {"/", 9},
                                                                          {"%", 9}});

bool is_name_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || (letter & 0x80) != 0;
}

std::string upper(std::string_view text) {
  std::string changed;
  append_in_case(text, true, changed);
  return changed;
}

class Parser : Cursor {
 public:
  explicit Parser(std::string_view text) : Cursor(text, is_name_character) {}

  Syntax whole() {
    Syntax tree = conditional();
    if (peek() == '=') expected("== to compare");
    if (at_ < text_.size()) expected("an operator or the end");
    return tree;
  }

 private:
  template <class... Operands>
  Syntax node(Form form, size_t at, std::string_view text, Operands... operands) const {
    Syntax made{form, at, std::string(text)};
    (adopt(made, std::move(operands)), ...);
    return made;
  }

  void adopt(Syntax& parent, Syntax operand) const {
    parent.depth = std::max(parent.depth, operand.depth + 1);
    check_depth(parent.depth);
    parent.operands.push_back(std::move(operand));
  }

  void check_depth(size_t depth) const {
    if (depth > Syntax::kDeepest)
      refuse("the expression is nested more than {} deep{}", Syntax::kDeepest, point_at(text_, at_));
  }

  Syntax nested(Syntax (Parser::*rule)()) {
    check_depth(++nesting_);
    Syntax inner = (this->*rule)();
    --nesting_;
    return inner;
  }

  Syntax conditional() {
    Syntax condition = binary(1);
    const size_t at = at_;
    if (!take("?")) return condition;
    Syntax yes = nested(&Parser::conditional);
    require(":");
    return node(Form::operation, at, "?", std::move(condition), std::move(yes), nested(&Parser::conditional));
  }

  Syntax binary(int loosest) {
    Syntax left = unary();
    while (true) {
      peek();
      const auto* found =
          std::ranges::find_if(kBinary, [&](const auto& entry) { return text_.substr(at_).starts_with(entry.first); });
      if (found == kBinary.end() || found->second < loosest) return left;
      const size_t at = std::exchange(at_, at_ + found->first.size());
      left = node(Form::operation, at, found->first, std::move(left), binary(found->second + 1));
    }
  }

  Syntax unary() {
    const char mark = peek();
    const size_t at = at_;
    if (take("-") || take("!") || take("~")) {
      // The least int64 has no positive twin, so the sign belongs to the literal.
      if (mark == '-' && is_digit(peek()) && upper(text_.substr(at_, 2)) != "0X")
        return node(Form::number, at, "-" + number().text);
      return node(Form::operation, at, {&mark, 1}, nested(&Parser::unary));
    }
    if (!take("(")) return primary();
    if (upper(word()).starts_with("DT_") && is_type_ahead()) {
      Syntax cast = type(Form::cast);
      adopt(cast, nested(&Parser::unary));
      return cast;
    }
    Syntax inner = nested(&Parser::conditional);
    require(")");
    return inner;
  }

  bool is_type_ahead() {
    const size_t next = text_.find_first_not_of(' ', at_ + word().size());
    return next != std::string_view::npos && (text_[next] == ')' || text_[next] == ',');
  }

  /// The rest of `(DT_NUMERIC, 9, 2)`.
  Syntax type(Form form) {
    Syntax typed = node(form, at_, upper(word()));
    at_ += word().size();
    while (take(",")) {
      const std::string_view digits = word();
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), typed.sizes.emplace_back());
      if (error != std::errc() || end != digits.end()) expected("a whole number");
      at_ += digits.size();
    }
    require(")");
    return typed;
  }

  Syntax primary() {
    const char first = peek();
    const size_t at = at_;
    if (first == '"') return node(Form::string, at, string());
    if (first == '[') return node(Form::column, at, bracketed());
    if (is_digit(first) || (first == '.' && at_ + 1 < text_.size() && is_digit(text_[at_ + 1]))) return number();
    const bool parameter = take("@");
    if (parameter && peek() == '[') {
      const std::string name = bracketed();
      const size_t scope = name.find("::");
      return node(Form::parameter, at, scope == std::string::npos ? name : name.substr(scope + 2));
    }
    const std::string_view name = word();
    if (name.empty()) expected(first == '\'' ? "a value; text stands in double quotes" : "a value");
    at_ += name.size();
    if (parameter) return node(Form::parameter, at, name);
    const std::string keyword = upper(name);
    if (take("(")) return keyword == "NULL" ? type(Form::null) : arguments(node(Form::call, at, keyword));
    return keyword == "TRUE" || keyword == "FALSE" ? node(Form::boolean, at, fold_case(name))
                                                   : node(Form::column, at, name);
  }

  Syntax arguments(Syntax call) {
    if (take(")")) return call;
    do {
      adopt(call, nested(&Parser::conditional));
    } while (take(","));
    require(")");
    return call;
  }

  Syntax number() {
    const size_t at = at_;
    const bool hex = upper(text_.substr(at, 2)) == "0X";
    const auto signs_exponent = [&] {
      return !hex && (text_[at_] == '-' || text_[at_] == '+') && (text_[at_ - 1] | 0x20) == 'e';
    };
    while (at_ < text_.size() && (is_name_character(text_[at_]) || text_[at_] == '.' || signs_exponent())) ++at_;
    return node(Form::number, at, fold_case(text_.substr(at, at_ - at)));
  }

  std::string bracketed() {
    const size_t end = text_.find(']', at_);
    if (end == std::string_view::npos) expected("this [ to be closed");
    const size_t start = std::exchange(at_, end + 1) + 1;
    return std::string(text_.substr(start, end - start));
  }

  std::string string() {
    const size_t start = at_++;
    std::string content;
    for (; at_ < text_.size() && text_[at_] != '"'; ++at_)
      content += text_[at_] == '\\' ? escape() : std::string(1, text_[at_]);
    if (at_++ < text_.size()) return content;
    at_ = start;
    expected("this quote to be closed");
  }

  /// Leaves the position on the escape's last character.
  std::string escape() {
    constexpr std::string_view kLetters = R"(ntr"\abfv)";
    constexpr std::string_view kMeanings = "\n\t\r\"\\\a\b\f\v";
    const std::string_view rest = text_.substr(at_ + 1, 5);
    if (const size_t which = rest.empty() ? std::string_view::npos : kLetters.find(rest[0]);
        which != std::string_view::npos) {
      ++at_;
      return {kMeanings[which]};
    }
    uint32_t code = 0;
    std::string encoded(4, '\0');
    if (rest.size() == 5 && rest[0] == 'x' &&
        std::from_chars(rest.begin() + 1, rest.end(), code, 16).ptr == rest.end()) {
      const char32_t point = code;
      encoded.resize(simdutf::convert_utf32_to_utf8(&point, 1, encoded.data()));
      at_ += encoded.empty() ? 0 : rest.size();
      if (!encoded.empty()) return encoded;
    }
    expected(R"(one of \n \t \r \" \\ and \xhhhh)");
  }

  bool take(std::string_view mark) { return peek() == mark[0] && (at_ += mark.size()) > 0; }
  void require(std::string_view mark) {
    if (!take(mark)) expected(mark);
  }

  size_t nesting_ = 0;
};

}  // namespace

Syntax Syntax::parse(std::string_view text) { return Parser(text).whole(); }

}  // namespace rowturn
