#include "components/formats/csv/csv_options.hpp"

namespace rowturn {

std::span<const std::string_view> choices(ShortRows) {
  static constexpr auto kNames = std::to_array<std::string_view>({"error", "pad"});
  return kNames;
}

std::span<const std::string_view> choices(BlankRows) {
  static constexpr auto kNames = std::to_array<std::string_view>({"skip", "keep"});
  return kNames;
}

void read_option(const Json& json, Quote& quote, OptionContext& reading) {
  quote = {.mark = 0, .given = true};
  if (!json.is_null()) read_option(json, quote.mark, reading);
}

Json option_schema(Of<Quote>) { return {{"type", {"string", "null"}}, {"default", "\""}}; }

void CsvOptions::declare(Options& options) {
  files.declare(options);
  fields.declare(options);
  head.declare(options);
  options.optional("delimiter", delimiter,
                   "Unset, the first of tab, semicolon, bar and comma that fits the header and the rows.");
  options.optional("quote", quote, "The quote character, or null for none.");
  options.optional("escape", escape, "A character, such as a backslash, that makes the next one literal.");
  options.optional("encoding", encoding, "Any encoding that iconv knows.");
  options.optional("quoted_null", quoted_null, "With false, a quoted field is never null.");
  options.optional("trim", trim, "Strips outer spaces from fields. Unset, on if a space follows each separator.");
  options.optional("short_rows", short_rows, "Whether a row with too few fields is an error, or padded with nulls.");
  options.optional("blank_rows", blank_rows, "With keep, a line of only separators is a row of nulls.");
  options.optional("max_record", max_record, "The longest record, up to 256MB.");
}

void CsvOptions::check() const {
  fields.check();
  if (delimiter != 0 && delimiter == quote.mark) refuse(R"("delimiter" and "quote" must differ)");
  if (escape != 0 && (escape == delimiter || escape == quote.mark)) {
    refuse(R"("escape" must differ from "delimiter" and "quote"; a doubled quote needs no option)");
  }
  if (max_record.bytes > size_t{256} << 20U) refuse(R"("max_record" can be 256MB at most)");
}

}  // namespace rowturn
