#include "components/formats/csv/csv_head.hpp"

#include "components/formats/csv/csv_sample.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

/// Past this many, leading comments count as lines of the sample like any other.
constexpr size_t kMostComments = 50'000;
constexpr size_t kMostHeadLines = 200'000;
/// A sample of long lines ends with the one that passes this.
constexpr size_t kSampleBytes = size_t{8} << 20U;

bool is_empty_line(std::string_view line) { return line.find_first_not_of(" \r\n") == std::string_view::npos; }

class HeadReader {
 public:
  HeadReader(TextInput& input, const std::string& name, const CsvOptions& options, Context& context)
      : input_(input),
        name_(name),
        options_(options),
        context_(context),
        header_rows_(options.head.header_rows()),
        dialect_{options.delimiter, options.quote.mark, options.trim.value_or(true), options.max_record.bytes,
                 options.escape},
        lines_above_(options.head.skip.value_or(0)) {}

  CsvHead read() {
    read_sep_line();
    if (header_rows_ > 0) pass_empty_lines();
    const size_t least_rows = std::max<size_t>(header_rows_, 1);
    // A pipe need not wait for the lines below its header if nothing is left to guess from them.
    size_t lines = options_.head.skip ? least_rows : count_comments() + kSampleLines + header_rows_;
    CsvSample sample = take_sample(lines);
    const auto has_header = [&] { return sample.header + least_rows <= sample.rows.size(); };
    while (!has_header() && more_follows_) {
      if (lines > kMostHeadLines)
        fail("{} has no whole header in its first {} lines; see {} and {}", name_, kMostHeadLines, Setting{"quote"},
             Setting{"skip"});
      sample_bytes_ = std::max(sample_bytes_, 2 * text_.size());
      sample = take_sample(++lines < kSampleLines ? lines : lines *= 2);
    }
    if (options_.head.skip && has_header() && needs_rows(sample)) sample = take_sample(lines + kSampleLines);
    if (!has_header() && (header_rows_ > 0 || options_.head.names.empty())) {
      fail("{} {}, where a header is due", name_,
           options_.head.skip > 0 ? R"(ends within the lines in "skip")" : "is empty");
    }
    return settle(sample);
  }

 private:
  void read_sep_line() {
    const std::string_view text = input_.peek(1, dialect_.max_record);
    if (text.starts_with("PK\3\4"))
      fail("{} is a zip archive, such as an .xlsx workbook, and not text; an excel_source reads workbooks", name_);
    const std::string_view line = first_line(text, input_.ended());
    const std::string_view content = without_line_end(line);
    if (!equal_ignoring_ascii_case(content.substr(0, 4), "sep=") || content.size() != 5) return;
    if (dialect_.delimiter == 0) dialect_.delimiter = content[4];
    input_.consume(line.size());
    ++lines_above_;
  }

  void pass_empty_lines() {
    for (size_t size = 1; size > 0; input_.consume(size)) {
      const std::string_view text = input_.peek(1, dialect_.max_record);
      size = 0;
      for (std::string_view line;
           !(line = first_line(text.substr(size), input_.ended())).empty() && is_empty_line(line); ++lines_above_) {
        size += line.size();
      }
    }
  }

  /// The lines at the start that begin with #, and the empty ones among them.
  size_t count_comments() {
    for (size_t lines = kSampleLines;; lines *= 2) {
      size_t count = 0;
      for (std::string_view rest = peek(lines); !rest.empty(); ++count) {
        const std::string_view line = first_line(rest, true);
        if (!line.starts_with('#') && !is_empty_line(line)) return count;
        rest.remove_prefix(line.size());
      }
      if (!more_follows_ || count < lines || count > kMostComments) return count;
    }
  }

  /// Exactly the first `lines` lines, so that no guess depends on how much of a pipe has arrived.
  std::string_view peek(size_t lines) {
    std::string_view text = input_.peek(lines, dialect_.max_record, sample_bytes_);
    size_t size = 0;
    size_t line = 0;
    for (; line < lines && size < std::min(text.size(), sample_bytes_); ++line) {
      const size_t next = first_line(text.substr(size), input_.ended()).size();
      if (next == 0 || next - 1 > dialect_.max_record) {
        fail("{}, line {} is longer than {} ({})", name_, lines_above_ + line + 1, Diagnostic::bare("max_record"),
             options_.max_record.text());
      }
      size += next;
    }
    if (!options_.head.skip) text = input_.peek(line + 1, dialect_.max_record);
    more_follows_ = size < text.size() || !input_.ended();
    return text.substr(0, size);
  }

  CsvSample take_sample(size_t lines) {
    text_ = peek(lines);
    return CsvSample::read(text_, dialect_, options_.head, !more_follows_, lines_above_ + 1);
  }

  /// Whether the header leaves something open that the rows can settle. No pipe is held up for a mere warning.
  bool needs_rows(const CsvSample& sample) const {
    const SampleRow& last = sample.rows[sample.header + std::max<size_t>(header_rows_, 1) - 1];
    return last.cells.back().empty() || (dialect_.delimiter == 0 && sample.has_rival_delimiter()) ||
           (!options_.trim && header_rows_ > 0 && sample.is_spaced(sample.header)) ||
           (!options_.head.header && last.has_values() && input_.can_reopen());
  }

  /// Fails for bytes or quotes that no header or title can have.
  void check(const CsvSample& sample, size_t row) const {
    const std::string_view raw = without_line_end(sample.raw[row]);
    const size_t line = sample.rows[row].line;
    if ((row >= sample.header && !is_utf8(raw)) || raw.contains('\0')) {
      throw RunError(Code::encoding, diagnose("{}, line {}: {}", name_, line, options_.encoding.describe_bad(raw)));
    }
    if (row >= sample.header && sample.broken[row]) {
      throw RunError(Code::malformed_row,
                     diagnose("{}, line {}: the header {} has a quote that is not closed; see {} and {}", name_, line,
                              quote(raw), Setting{"quote"}, Setting{"skip"}));
    }
  }

  CsvHead settle(const CsvSample& sample) {
    const size_t rows_above = header_rows_ == 0 ? 0 : sample.header + header_rows_;
    size_t size = 0;
    for (size_t row = 0; row < rows_above; ++row) {
      check(sample, row);
      size += sample.raw[row].size();
    }
    CsvHead head{{sample.rows, sample.header, options_.head, name_, context_, {}}, sample.dialect};
    head.fields = head.columns = head.table.columns.size();
    for (size_t row = sample.header;
         row < std::min(sample.header + std::max<size_t>(header_rows_, 1), sample.rows.size()); ++row) {
      head.fields = std::max(head.fields, sample.rows[row].cells.size());
      if (head.table.watches_for_header() && sample.rows[row].filled() > 0)
        head.header_records.emplace_back(without_line_end(sample.raw[row]));
    }
    head.dialect.trim = options_.trim.value_or(header_rows_ > 0 && sample.is_spaced_throughout());
    head.lines_above = lines_above_ + skim(text_.substr(0, size), {.max_record = dialect_.max_record}, true).lines;
    log_guesses(head);
    input_.consume(size);
    return head;
  }

  void log_guesses(const CsvHead& head) const {
    if (dialect_.delimiter == 0 && head.dialect.delimiter != ',') {
      context_.note_guess(diagnose("{}: took {} for the delimiter; {} overrides this", name_,
                                   Json(std::string(1, head.dialect.delimiter)).dump(), Setting{"delimiter"}));
    }
    if (head.dialect.trim && !options_.trim)
      context_.note_guess(diagnose("{}: trimming fields, as a space follows each separator; {} overrides this", name_,
                                   Setting{"trim"}));
    if (head.fields > head.columns) context_.log->info("{}: left out the nameless, empty end of each line", name_);
  }

  TextInput& input_;
  const std::string& name_;
  const CsvOptions& options_;
  Context& context_;
  size_t header_rows_;
  Dialect dialect_;
  size_t lines_above_;
  std::string_view text_;
  size_t sample_bytes_ = kSampleBytes;
  bool more_follows_ = true;
};

}  // namespace

CsvHead CsvHead::read(TextInput& input, const std::string& name, const CsvOptions& options, Context& context) {
  return HeadReader(input, name, options, context).read();
}

}  // namespace rowturn
