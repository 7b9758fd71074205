#include "components/components.hpp"
#include "components/shared/text/scanner.hpp"
#include "components/shared/text/text_sink.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/json_kinds.hpp"

namespace rowturn {
namespace {

class JsonlWriter : public TextSink {
 public:
  JsonlWriter(const OutputPath& path, Binding& binding) : TextSink(path, {}, binding) {
    set_null("null");
    for (const Field& field : binding.input())
      joints.push_back((joints.empty() ? "{" : ",") + Json(field.name).dump() + ":");
    joints.emplace_back(joints.empty() ? "{}\n" : "}\n");
  }

 private:
  bool may_escape(size_t column, std::string_view /*bytes*/) const override {
    const Type type = outputs[0][column].type.native();
    if (type.kind == Kind::other) return !type.is_nested();
    return type.is_text() || type.is_moment() || type.kind == Kind::float64;
  }

  void escape(size_t column, Pieces pieces, Arena& arena) const override {
    if (outputs[0][column].type.native().kind == Kind::float64) return escape_floats(pieces, arena);
    if (const JsonValues json = outputs[0][column].type.json; json != JsonValues::none)
      return escape_json(json, pieces, arena);
    const Mask specials = Specials::in_each(pieces, '"', '\\');
    for (size_t i = 0; i < pieces.size; ++i) {
      if (!is_null(pieces[i])) pieces[i] = quoted(pieces[i], specials[i] == 0, arena);
    }
  }

  /// What was JSON stays so, on one line. A text that came in beside it, as a `fill` does, becomes a string.
  void escape_json(JsonValues json, Pieces pieces, Arena& arena) const {
    for (size_t i = 0; i < pieces.size; ++i) {
      const std::string_view text = pieces[i];
      if (is_null(text)) continue;
      const auto line = json == JsonValues::all || starts_nested(text) ? json_on_one_line(text) : std::nullopt;
      if (!line) {
        pieces[i] = quoted(text, false, arena);
        continue;
      }
      char* const start = arena.room(line->size());
      arena.used_up_to(std::ranges::copy(*line, start).out);
      pieces[i] = {start, line->size()};
    }
  }

  /// JSON has no NaN or infinity, so those become strings; and readers take a number without a point for an integer.
  void escape_floats(Pieces pieces, Arena& arena) const {
    const Mask marks = Specials::in_each(pieces, '.', 'e');
    for (size_t i = 0; i < pieces.size; ++i) {
      const std::string_view text = pieces[i];
      if (marks[i] != 0 || is_null(text)) continue;
      if (!is_digit(text.back())) {
        pieces[i] = quoted(text, true, arena);
        continue;
      }
      char* const start = arena.room(text.size() + 2);
      arena.used_up_to(std::copy_n(".0", 2, copy_padded(start, text.data(), text.size())));
      pieces[i] = {start, text.size() + 2};
    }
  }

  static std::string_view quoted(std::string_view text, bool plain, Arena& arena) {
    char* const start = arena.room((plain ? 1 : 6) * text.size() + 2);
    char* out = start;
    *out++ = '"';
    out = plain ? copy_padded(out, text.data(), text.size()) : write_escaped(out, text);
    *out++ = '"';
    arena.used_up_to(out);
    return {start, out};
  }

  static char* write_escaped(char* out, std::string_view text) {
    constexpr std::string_view kNamed = "\"\\\n\r\t";
    for (const char byte : text) {
      if (static_cast<unsigned char>(byte) >= ' ' && byte != '"' && byte != '\\') {
        *out++ = byte;
      } else if (const size_t which = kNamed.find(byte); which != std::string_view::npos) {
        *out++ = '\\';
        *out++ = R"("\nrt)"[which];
      } else {
        out = fmt::format_to(out, "\\u{:04x}", byte);
      }
    }
    return out;
  }
};

class JsonlSink : public Component {
 public:
  void declare(Options& options) override { options.required("path", path_, "The file, or - for standard output."); }
  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<JsonlWriter>(path_, binding);
  }

 private:
  OutputPath path_;
};

}  // namespace

void add_jsonl_sink(Registry& registry) {
  registry.add_sink<JsonlSink>("jsonl_sink", "Writes each row as a JSON object on a line.");
}

}  // namespace rowturn
