#include "components/components.hpp"
#include "components/shared/text/scanner.hpp"
#include "components/shared/text/text_sink.hpp"
#include "core/convert/numbers.hpp"
#include "core/convert/temporal.hpp"

namespace rowturn {
namespace {

enum class Quoting : uint8_t { needed, all };
enum class LineEnd : uint8_t { lf, crlf };

std::span<const std::string_view> choices(Quoting) {
  static constexpr auto kNames = std::to_array<std::string_view>({"needed", "all"});
  return kNames;
}

std::span<const std::string_view> choices(LineEnd) {
  static constexpr auto kNames = std::to_array<std::string_view>({"lf", "crlf"});
  return kNames;
}

struct CsvSink : Component {
  OutputPath path;
  char delimiter = ',';
  bool header = true;
  std::string null;
  LineEnd line_end = LineEnd::lf;
  Encoding encoding;
  Quoting quoting = Quoting::needed;
  char decimal = '.';
  Named<std::string> formats;
  bool spreadsheet = false;

  void declare(Options& options) override {
    options.required("path", path, "The file, or - for standard output.");
    options.optional("delimiter", delimiter, "What stands between fields.");
    options.optional("header", header, "Whether the first line names the columns.");
    options.optional("null", null, "How a null is written.");
    options.optional("line_end", line_end, "How lines end.");
    options.optional("encoding", encoding, "Any encoding that iconv knows. A row that it cannot hold is rejected.");
    options.optional("quoting", quoting, "Which fields are quoted. A null never is.");
    options.optional("decimal", decimal, "The decimal mark of decimal and float64 columns.");
    options.optional("formats", formats, "Date or timestamp column to its format, in strftime's codes.");
    options.optional("spreadsheet", spreadsheet, "Adds a byte order mark, and keeps text from being run as a formula.");
  }

  void check() const override {
    if (delimiter == '"') refuse("delimiter: it cannot be the quote");
    if (decimal != '.' && decimal != ',') refuse(R"(decimal: it must be "." or ",")");
    if (null.find_first_of(std::string("\"\r\n") + delimiter) != std::string::npos) {
      refuse("null: it is never quoted, so it cannot hold the delimiter, a quote or a line end");
    }
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override;
};

bool would_run_as_formula(std::string_view text) {
  const size_t start = text.find_first_not_of("\t\r");
  if (start == std::string_view::npos || std::string_view("=+-@").find(text[start]) == std::string_view::npos)
    return false;
  Numeral number;
  return parse_numeral(text, {.decimal = '.'}, number) != nullptr &&
         parse_numeral(text, {.decimal = ','}, number) != nullptr;
}

class CsvWriter : public TextSink {
 public:
  CsvWriter(const CsvSink& options, Binding& binding)
      : TextSink(options.path, options.encoding, binding), options_(options) {
    const Schema& schema = binding.input();
    set_null(options.null);
    joints.assign(schema.size() + 1, std::string(1, options.delimiter));
    joints.front().clear();
    joints.back() = options.line_end == LineEnd::lf ? "\n" : "\r\n";
    for (TextStyle& style : styles) style.point = options.decimal;
    for (const auto& entry : options.formats) {
      binding.attempt("formats", [&] {
        const size_t column = schema.column(entry.first);
        if (!schema[column].type.native().is_moment())
          refuse("{} is {}, not a date or timestamp", quote(entry.first), schema[column].type.name());
        check_moment_format(entry.second);
        styles[column].moment_format = entry.second;
      });
    }
    if (options.spreadsheet && options.encoding.preamble().empty() && options.encoding.encode(kByteOrderMark))
      heading = kByteOrderMark;
    if (!options.header) return;
    Arena arena;
    for (size_t column = 0; column < schema.size(); ++column) {
      const Bytes name{std::span(schema[column].name)};
      std::string_view piece = view(name);
      escape({&piece, 1, 1}, true, arena);
      heading += joints[column];
      heading += piece;
    }
    heading += joints.back();
  }

 private:
  bool may_escape(size_t column, std::string_view bytes) const override {
    if (options_.quoting == Quoting::all) return true;
    const std::string& null = options_.null;
    const Type& type = outputs[0][column].type;
    if (type.is_text() || type.kind == Kind::other) {
      return options_.spreadsheet || (Specials::in(bytes, options_.delimiter, '"') & kNeedsQuotes) != 0 ||
             (!null.empty() && bytes.find(null) != std::string_view::npos);
    }
    const std::string_view usual = ",;|\t";
    return usual.find(options_.delimiter) == std::string_view::npos || options_.decimal == options_.delimiter ||
           !styles[column].moment_format.empty() || null.find_first_of("0123456789eif") != std::string::npos ||
           null == "NaN";
  }

  void escape(size_t column, Pieces pieces, Arena& arena) const override {
    const Type type = outputs[0][column].type.native();
    escape(pieces, type.is_text() || type.kind == Kind::other, arena);
  }

  /// Lists the pieces that change first, which saves a branch for each that would often be mispredicted.
  void escape(Pieces pieces, bool is_text, Arena& arena) const {
    const Mask specials = Specials::in_each(pieces, options_.delimiter, '"');
    const uint8_t always = options_.quoting == Quoting::all ? 1 : 0;
    const std::string_view null = options_.null;
    Mask quoted(pieces.size);
    for (size_t i = 0; i < pieces.size; ++i) {
      if (options_.spreadsheet && is_text && !is_null(pieces[i]) && would_run_as_formula(pieces[i]))
        pieces[i] = guarded(pieces[i], arena);
      const bool like_null = pieces[i].size() == null.size() && pieces[i] == null;
      quoted[i] = static_cast<uint8_t>(((specials[i] & kNeedsQuotes) | always | uint8_t{like_null}) != 0) &
                  uint8_t{!is_null(pieces[i])};
    }
    for (const Row i : rows_where(quoted))
      pieces[i] = in_quotes(pieces[i], (specials[i] & Specials::kSecond) != 0, arena);
  }

  static std::string_view guarded(std::string_view text, Arena& arena) {
    char* const start = arena.room(text.size() + 1);
    *start = '\'';
    arena.used_up_to(copy_padded(start + 1, text.data(), text.size()));
    return {start, text.size() + 1};
  }

  static std::string_view in_quotes(std::string_view text, bool has_quotes, Arena& arena) {
    char* const start = arena.room(2 * text.size() + 2);
    char* out = start;
    *out++ = '"';
    for (size_t at = 0; has_quotes && (at = text.find('"')) != std::string_view::npos; text.remove_prefix(at + 1)) {
      out = copy_padded(out, text.data(), at + 1);
      *out++ = '"';
    }
    out = copy_padded(out, text.data(), text.size());
    *out++ = '"';
    arena.used_up_to(out);
    return {start, out};
  }

  static constexpr uint8_t kNeedsQuotes = Specials::kFirst | Specials::kSecond | Specials::kLineEnd;

  const CsvSink& options_;
};

std::unique_ptr<Operator> CsvSink::bind(Binding& binding) const { return std::make_unique<CsvWriter>(*this, binding); }

}  // namespace

void add_csv_sink(Registry& registry) {
  registry.add_sink<CsvSink>("csv_sink", "Writes delimited text, compressed if the path ends in .gz, .zst or .bz2.");
}

}  // namespace rowturn
