#include "components/formats/csv/csv_sample.hpp"

#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

/// Of those that fit equally well, the first is taken: a comma is the likeliest to be part of a value.
constexpr std::string_view kDelimiters = "\t;|,";
constexpr size_t kMostColumns = 1'000'000;

std::string cell_of(std::string_view field, const Dialect& dialect, bool is_broken) {
  field = trim(field);
  const bool is_quoted = !is_broken && dialect.quote != 0 && field.size() >= 2 && field.starts_with(dialect.quote) &&
                         field.ends_with(dialect.quote);
  std::string text(field.size(), '\0');
  text.resize(unescape_field(is_quoted ? field.substr(1, field.size() - 2) : field, is_quoted, dialect, text.data()) -
              text.data());
  return std::string(trim(text));
}

CsvSample divided(std::string_view text, const Dialect& dialect, const HeadOptions& options, bool complete,
                  size_t line) {
  CsvSample sample{dialect};
  const Structure found = scan(text, dialect, complete);
  SampleRow row{line};
  size_t start = 0;
  for (size_t i = 1; i < found.separators.size() && row.cells.size() <= kMostColumns; ++i) {
    const size_t begin = found.separators[i - 1] + 1;
    const size_t end = found.separators[i];
    const bool ends_record = text[end] != dialect.delimiter;
    const bool is_broken = ends_record && std::ranges::binary_search(found.broken_line_ends, found.separators[i]);
    row.cells.push_back(cell_of(without_line_end(text.substr(begin, end - begin)), dialect, is_broken));
    if (!ends_record) continue;
    sample.raw.push_back(text.substr(start, end + 1 - start));
    sample.broken.push_back(is_broken);
    start = end + 1;
    line += skim(sample.raw.back(), {.max_record = dialect.max_record}, true).lines;
    sample.rows.push_back(std::exchange(row, {line}));
  }
  if (row.cells.size() > kMostColumns && sample.rows.empty())
    fail("line {} has more than {} columns", line, kMostColumns);

  const size_t first = first_filled(sample.rows);
  for (size_t footer = complete ? options.footer.value_or(0) : 0; footer > 0 && sample.rows.size() > first + 1;
       sample.rows.pop_back()) {
    footer -= sample.rows.back().filled() > 0 ? 1 : 0;
  }
  sample.header = find_header(sample.rows, options);
  return sample;
}

/// How often a record holds `delimiter` outside quotes, whichever of the usual delimiters those follow.
size_t count_unquoted(std::string_view record, char delimiter, char quote) {
  size_t count = 0;
  bool inside = false;
  char before = ',';
  for (const char byte : record) {
    if (byte == quote && (inside || before == quote || before == ' ' || kDelimiters.contains(before))) inside = !inside;
    count += byte == delimiter && !inside ? 1 : 0;
    before = byte;
  }
  return count;
}

/// The cells of a row, up to the last that is filled.
size_t used_width(const SampleRow& row) {
  size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

/// How well a delimiter fits. The members are compared in this order, and more is better.
struct Fit {
  bool divides_header = false;   ///< and does not merely end it
  int64_t rows_explained = 0;    ///< the rows as wide as the header, less all other lines
  int64_t rows_spoilt = 0;       ///< not above zero
  size_t rows_exact = 0;         ///< that fit without regard to empty last cells
  size_t header_delimiters = 0;  ///< if no row speaks for it

  auto operator<=>(const Fit&) const = default;
};

/// Nothing if the header lacks the sample's delimiter.
std::optional<Fit> fit_of(const CsvSample& sample) {
  if (sample.header >= sample.rows.size()) return std::nullopt;
  const size_t delimiters = count_unquoted(sample.raw[sample.header], sample.dialect.delimiter, sample.dialect.quote);
  if (delimiters == 0) return std::nullopt;
  const SampleRow& header = sample.rows[sample.header];
  int64_t titles = 0;
  int64_t fitting = 0;
  int64_t spoilt = 0;
  size_t exact = 0;
  for (size_t i = 0; i < sample.rows.size(); ++i) {
    const SampleRow& row = sample.rows[i];
    if (row.filled() == 0 || i == sample.header) continue;
    const bool fits =
        row.cells.size() > 1 && row.cells.size() >= used_width(header) && used_width(row) <= header.cells.size();
    ++(i < sample.header ? titles : fits ? fitting : spoilt);
    exact += i > sample.header && row.cells.size() == header.cells.size() ? 1 : 0;
  }
  return Fit{used_width(header) > 1 || delimiters > 1, fitting - spoilt - titles, -spoilt, exact,
             fitting == 0 ? delimiters : 0};
}

}  // namespace

CsvSample CsvSample::read(std::string_view text, const Dialect& dialect, const HeadOptions& options, bool complete,
                          size_t line) {
  const auto divided_at = [&](char delimiter) {
    Dialect tried = dialect;
    tried.delimiter = delimiter;
    return divided(text, tried, options, complete, line);
  };
  if (dialect.delimiter != 0) return divided_at(dialect.delimiter);
  std::optional<CsvSample> best;
  std::optional<Fit> best_fit;
  for (const char delimiter : kDelimiters) {
    if (!text.contains(delimiter)) continue;
    CsvSample sample = divided_at(delimiter);
    if (const std::optional<Fit> fit = fit_of(sample); fit > best_fit) {
      best_fit = fit;
      best = std::move(sample);
    }
  }
  return best ? std::move(*best) : divided_at(',');
}

bool CsvSample::has_rival_delimiter() const {
  return std::ranges::any_of(kDelimiters, [&](char other) {
    return other != dialect.delimiter && count_unquoted(raw[header], other, dialect.quote) > 0;
  });
}

bool CsvSample::is_spaced(size_t row) const {
  const std::string_view record = raw[row];
  const Structure found = scan(record, dialect, true);
  const std::span<const Row> inner(found.separators.data() + 1, found.separators.size() - 2);
  const auto spaced = [&](Row at) { return record[at + 1] == ' '; };
  const auto before_nothing = [&](Row at) {
    return record[at + 1] == dialect.delimiter || record[at + 1] == '\r' || record[at + 1] == '\n';
  };
  return std::ranges::any_of(inner, spaced) &&
         std::ranges::all_of(inner, [&](Row at) { return spaced(at) || before_nothing(at); });
}

bool CsvSample::is_spaced_throughout() const {
  if (!is_spaced(header)) return false;
  int64_t balance = 0;
  for (size_t row = header + 1; row < rows.size(); ++row) {
    if (used_width(rows[row]) > 1) balance += is_spaced(row) ? 1 : -1;
  }
  return balance >= 0;
}

char* unescape_field(std::string_view content, bool is_quoted, const Dialect& dialect, char* out) {
  const auto find_mark = [&] {
    const size_t quote = is_quoted ? content.find(dialect.quote) : std::string_view::npos;
    return dialect.escape == 0 ? quote : std::min(quote, content.substr(0, quote).find(dialect.escape));
  };
  for (size_t at = find_mark(); at != std::string_view::npos; at = find_mark()) {
    out = std::copy_n(content.data(), at, out);
    // Only trimming can have taken what followed an escape.
    *out++ = at + 1 < content.size() ? content[at + 1] : ' ';
    content.remove_prefix(std::min(at + 2, content.size()));
  }
  return std::ranges::copy(content, out).out;
}

}  // namespace rowturn
