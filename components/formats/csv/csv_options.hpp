#pragma once

#include "components/shared/files/file_set.hpp"
#include "components/shared/text/encoding.hpp"
#include "components/shared/text/table_head.hpp"
#include "components/shared/text/text_columns.hpp"

namespace rowturn {

enum class ShortRows : uint8_t { error, pad };
enum class BlankRows : uint8_t { skip, keep };
std::span<const std::string_view> choices(ShortRows);
std::span<const std::string_view> choices(BlankRows);

/// One character, or null for none.
struct Quote {
  char mark = '"';
  bool given = false;
};
void read_option(const Json& json, Quote& quote, OptionContext& reading);
Json option_schema(Of<Quote>);

struct CsvOptions {
  FileOptions files;
  FieldOptions fields;
  HeadOptions head;
  char delimiter = 0;
  Quote quote;
  char escape = 0;
  Encoding encoding;
  bool quoted_null = true;
  std::optional<bool> trim;
  ShortRows short_rows = ShortRows::error;
  BlankRows blank_rows = BlankRows::skip;
  ByteSize max_record{size_t{64} << 20U};

  void declare(Options& options);
  void check() const;
};

}  // namespace rowturn
