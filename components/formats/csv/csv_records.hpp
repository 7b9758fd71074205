#pragma once

#include "components/formats/csv/csv_head.hpp"
#include "components/shared/text/text_source.hpp"

namespace rowturn {

/// The records of one chunk as a table of fields. Making it leaves out blank lines, and reports those that are
/// malformed.
class CsvRecords {
 public:
  CsvRecords(TextChunk& chunk, const CsvHead& head, const CsvOptions& options, Work& work);

  Column parse(size_t field, const TypeSpec& spec, std::string_view name);
  std::vector<std::string_view> raw() const;
  /// The first filled field of a row, without its quotes.
  std::string_view label(size_t row) const;
  /// The first row whose quotes hold lines that would each be a whole row.
  std::optional<size_t> find_quoted_rows() const;

  std::optional<Origin> repeated_header;  ///< the first

 private:
  bool is_regular() const;
  void regularise();
  /// How many of a record's fields hold values; none if it is at fault.
  size_t usable_fields(const Row* separators, size_t count, bool broken, bool check_bytes);
  bool is_blank(std::string_view record) const;
  bool is_header(std::string_view record) const;
  bool holds_header() const;
  bool has_row_on_each_line(std::string_view record) const;
  std::string_view record_of(size_t row) const;
  std::string_view between(Row before, Row end) const {
    return {text_ + before + 1, static_cast<size_t>(end - before - 1)};
  }
  void number_lines();
  Column parse_refined(const Spans& fields, size_t field, const TypeSpec& spec, std::string_view name);

  const CsvHead& head_;
  const Dialect& dialect_;
  size_t columns_;
  size_t fields_;
  const CsvOptions& options_;
  Work& work_;
  Origin first_;
  char* text_;
  Structure found_;
  bool has_escapes_ = false;
  size_t rows_ = 0;
  /// For each row, the separator before each field and after the last. Regular rows share theirs.
  const Row* bounds_;
  size_t stride_;
  // Only where the chunk is not regular:
  Rows own_bounds_;
  Rows usable_;
  Rows record_ends_;
  RawVector<Origin> origins_;
};

}  // namespace rowturn
