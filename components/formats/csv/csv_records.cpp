#include "components/formats/csv/csv_records.hpp"

#include "components/formats/csv/csv_sample.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/keys.hpp"

namespace rowturn {
namespace {

/// Makes room after the text for fields whose quotes have been undoubled.
char* with_spare_room(TextChunk& chunk) {
  chunk.bytes.reserve(chunk.start + 2 * chunk.size);
  return chunk.bytes.data() + chunk.start;
}

}  // namespace

CsvRecords::CsvRecords(TextChunk& chunk, const CsvHead& head, const CsvOptions& options, Work& work)
    : head_(head),
      dialect_(head.dialect),
      columns_(head.columns),
      fields_(head.fields),
      options_(options),
      work_(work),
      first_(chunk.first),
      text_(with_spare_room(chunk)),
      found_(std::move(chunk.found)),
      rows_(found_.records),
      bounds_(found_.separators.data()),
      stride_(columns_) {
  has_escapes_ = dialect_.escape != 0 && std::string_view(text_, found_.size).contains(dialect_.escape);
  if (!is_regular()) regularise();
  work.input.rows = rows_;
  number_lines();
}

bool CsvRecords::is_blank(std::string_view record) const {
  return std::ranges::all_of(
      record, [&](char byte) { return byte == dialect_.delimiter || byte == ' ' || byte == '\t' || byte == '\r'; });
}

bool CsvRecords::is_header(std::string_view record) const {
  if (record.starts_with(kByteOrderMark)) record.remove_prefix(kByteOrderMark.size());  // of files that were joined
  return std::ranges::contains(head_.header_records, without_line_end(record));
}

/// For a chunk that is otherwise regular. The first word of a record rules out nearly all.
bool CsvRecords::holds_header() const {
  constexpr uint32_t kMarkBytes = 0xBFBBEF;
  const Row* const end = &found_.separators.back();
  for (const std::string& header : head_.header_records) {
    const uint64_t start = head_of<1>(view(Bytes(std::span(header))))[0];
    const uint64_t mask = header.size() < 8 ? (uint64_t{1} << (8 * header.size())) - 1 : ~uint64_t{0};
    for (const Row* before = bounds_; before != end; before += columns_) {
      const auto word = load<uint64_t>(text_ + *before + 1);
      if (((word & mask) == start || (word & 0xFFFFFFU) == kMarkBytes) && is_header(between(*before, before[columns_])))
          [[unlikely]]
        return true;
    }
  }
  return false;
}

bool CsvRecords::is_regular() const {
  if (found_.separators.size() != rows_ * columns_ + 1 || !found_.broken_line_ends.empty()) return false;
  const char delimiter = dialect_.delimiter;
  for (const Row* before = bounds_; before != &found_.separators.back(); before += columns_) {
    if (text_[before[columns_]] == delimiter) return false;
    const auto first = static_cast<unsigned char>(text_[*before + 1]);
    if ((text_[*before + 1] == delimiter || first <= ' ') && is_blank(between(*before, before[columns_]))) return false;
  }
  return is_utf8({text_, found_.size}) && !holds_header();
}

void CsvRecords::regularise() {
  const bool check_bytes = !is_utf8({text_, found_.size});
  stride_ = columns_ + 1;
  rows_ = 0;
  own_bounds_.reserve(found_.separators.size() + found_.records);
  const Row* broken = found_.broken_line_ends.begin();
  const Row* inner = found_.inner_line_ends.begin();
  Origin line = first_;
  for (const Row* before = bounds_; before != &found_.separators.back(); ++line) {
    size_t count = 1;
    while (text_[before[count]] == dialect_.delimiter) ++count;
    const Row end = before[count];
    const bool is_broken = broken != found_.broken_line_ends.end() && *broken == end;
    broken += is_broken ? 1 : 0;
    const std::string_view record = between(*before, end);
    const bool blank = columns_ > 1 ? is_blank(record) : without_line_end(record).empty();
    const bool repeats_header = is_header(record);
    if (repeats_header && !repeated_header) repeated_header = line;
    if ((blank && columns_ > 1 && (options_.blank_rows == BlankRows::skip || count == 1)) ||
        (repeats_header && head_.table.drops_header())) {
      ++work_.dropped;
    } else {
      const size_t usable = blank ? 0 : usable_fields(before, count, is_broken, check_bytes);
      own_bounds_.append({before, usable + 1});
      own_bounds_.resize(++rows_ * stride_, *before);
      usable_.push_back(static_cast<Row>(usable));
      record_ends_.push_back(end);
      origins_.push_back(line);
    }
    for (; inner != found_.inner_line_ends.end() && *inner < end; ++inner) ++line;
    before += count;
  }
  bounds_ = own_bounds_.data();
}

size_t CsvRecords::usable_fields(const Row* separators, size_t count, bool broken, bool check_bytes) {
  const std::string_view record = without_line_end(between(separators[0], separators[count]));
  const auto malformed = [&](auto reason) {
    work_.faults.add(rows_, Code::malformed_row, {}, [&] {
      const bool has_escape = dialect_.escape == 0 && (record.contains(std::string{'\\', dialect_.quote}) ||
                                                       record.contains(std::string{'\\', dialect_.delimiter}));
      return diagnose(
          "{} {}{}", quote(options_.encoding.escape(record)), reason(),
          has_escape ? diagnose("; if its backslash is an escape, set {}", Setting{"escape", R"("\\")"}) : "");
    });
    return 0;
  };
  if (check_bytes && !is_utf8(record)) {
    work_.faults.add(rows_, Code::encoding, {}, [&] { return options_.encoding.describe_bad(record); });
    return 0;
  }
  if (broken) {
    return malformed([] {
      return diagnose("has a quote that is not closed at the end of a field within max_record; see {}",
                      Setting{"quote"});
    });
  }
  if (count < columns_ && options_.short_rows == ShortRows::error) {
    return malformed([&] {
      return diagnose("has {} of {} fields; see {}, or {} for notes at the end", count, columns_, Setting{"short_rows"},
                      Setting{"footer"});
    });
  }
  if (count > columns_) {
    const std::string_view beyond = between(separators[columns_], separators[count]);
    const auto is_filler = [&](char byte) { return byte == dialect_.quote || is_blank({&byte, 1}); };
    if (count > fields_ || !std::ranges::all_of(beyond, is_filler) || beyond.find("\"\"\"") != std::string_view::npos) {
      return malformed([&] {
        return diagnose("has {} fields for {} columns; if the header is not the first line, set {}", count, columns_,
                        Setting{"skip"});
      });
    }
  }
  return std::min(count, columns_);
}

void CsvRecords::number_lines() {
  if (usable_.empty() && !found_.inner_line_ends.empty()) {
    found_.inner_line_ends.push_back(std::numeric_limits<Row>::max());  // a sentinel
    const Row* inner = found_.inner_line_ends.begin();
    origins_.resize(rows_);
    for (size_t row = 0; row < rows_; ++row) {
      inner += *inner < bounds_[row * stride_] ? 1 : 0;  // the first step, if any, without a branch
      while (*inner < bounds_[row * stride_]) ++inner;
      origins_[row] = first_ + static_cast<Origin>(row) + (inner - found_.inner_line_ends.begin());
    }
  }
  work_.input.origins = origins_.empty() ? Origins(first_) : Origins(std::move(origins_));
}

Column CsvRecords::parse(size_t field, const TypeSpec& spec, std::string_view name) {
  const Spans fields{text_, bounds_ + field, bounds_ + field + 1, stride_, 1, rows_};
  bool as_they_stand =
      !dialect_.trim && dialect_.escape == 0 && usable_.empty() && !(found_.has_returns && field + 1 == columns_);
  for (size_t row = 0; found_.has_quotes && as_they_stand && row < rows_; ++row)
    as_they_stand = *fields[row].data() != dialect_.quote;
  return as_they_stand ? parse_column(fields, {}, spec, work_.faults, name) : parse_refined(fields, field, spec, name);
}

Column CsvRecords::parse_refined(const Spans& all_fields, size_t field, const TypeSpec& spec, std::string_view name) {
  const Spans fields = all_fields;
  Rows begins(rows_);
  Rows ends(rows_);
  Mask valid(rows_, 1);
  Mask quoted(rows_);
  const char* base = text_;
  const int mark = dialect_.quote == 0 ? INT_MAX : dialect_.quote;
  const bool last = found_.has_returns && (field + 1 == columns_ || !usable_.empty());
  const bool trims = dialect_.trim;
  for (size_t row = 0; row < usable_.size(); ++row) valid[row] = std::cmp_less(field, usable_[row]);
  // Whether a field is quoted can be as good as random, so this loop does not branch on it.
  for (size_t row = 0; row < fields.size; ++row) {
    std::string_view text = valid[row] != 0 ? fields[row] : std::string_view(base, base);
    if (last && text.ends_with('\r')) text.remove_suffix(1);
    if (trims) text = without_outer_spaces(text);
    const Row inset = static_cast<Row>(*text.data() == mark) & static_cast<Row>(!text.empty());
    quoted[row] = inset;
    begins[row] = static_cast<Row>(text.data() - base) + inset;
    ends[row] = static_cast<Row>(text.end() - base) - inset;
  }
  const auto text_at = [&](size_t row) { return std::string_view(base + begins[row], base + ends[row]); };
  // A null is known by how it is written, so that \N is one and \\N is not.
  const bool marks_nulls = !options_.quoted_null || dialect_.escape != 0;
  for (size_t row = 0; marks_nulls && row < rows_; ++row) {
    if ((quoted[row] == 0 || options_.quoted_null) && std::ranges::contains(spec.nulls, text_at(row))) valid[row] = 0;
  }
  char* spare = text_ + found_.size;

  for (const Row row : has_escapes_ ? rows_where(valid) : found_.has_doubled_quotes ? rows_where(quoted) : Rows()) {
    if (!text_at(row).contains(dialect_.quote) && !(has_escapes_ && text_at(row).contains(dialect_.escape))) continue;
    const char* start = std::exchange(spare, unescape_field(text_at(row), quoted[row] != 0, dialect_, spare));
    begins[row] = static_cast<Row>(start - base);
    ends[row] = static_cast<Row>(spare - base);
  }
  const Spans refined{text_, begins.data(), ends.data(), 1, 0, rows_};
  if (!marks_nulls) return parse_column(refined, std::move(valid), spec, work_.faults, name);
  TypeSpec never_null = spec;
  never_null.nulls.clear();
  return parse_column(refined, std::move(valid), never_null, work_.faults, name);
}

std::string_view CsvRecords::record_of(size_t row) const {
  return between(bounds_[row * stride_], usable_.empty() ? bounds_[(row + 1) * stride_] : record_ends_[row]);
}

std::vector<std::string_view> CsvRecords::raw() const {
  std::vector<std::string_view> records(rows_);
  for (size_t row = 0; row < rows_; ++row) records[row] = record_of(row);
  return records;
}

std::string_view CsvRecords::label(size_t row) const {
  const std::string_view record = record_of(row);
  const std::string_view rest = record.substr(
      std::min(record.find_first_not_of(std::string{' ', dialect_.delimiter, dialect_.quote}), record.size()));
  return rest.substr(0, rest.find_first_of(std::string{'\r', dialect_.delimiter, dialect_.quote}));
}

bool CsvRecords::has_row_on_each_line(std::string_view record) const {
  size_t fields = 1;
  for (size_t at = 0; at < record.size(); ++at) {
    const char byte = record[at];
    if (byte == dialect_.delimiter) {
      // In prose, a space follows a comma.
      if (++fields > fields_ || (record.substr(at + 1).starts_with(' ') && !dialect_.trim)) return false;
    } else if (byte == '\n' || (byte == '\r' && !record.substr(at + 1).starts_with('\n'))) {
      if (std::exchange(fields, 1) < columns_) return false;
    }
  }
  return fields >= columns_;
}

std::optional<size_t> CsvRecords::find_quoted_rows() const {
  if (columns_ < 2 || !found_.has_quotes) return std::nullopt;
  size_t row = 0;
  for (const Row line_end : found_.inner_line_ends) {
    if (std::cmp_greater(line_end, found_.size)) break;
    while (row < rows_ && record_of(row).end() < text_ + line_end) ++row;
    if (row == rows_) break;
    if (record_of(row).data() > text_ + line_end) continue;
    const std::string_view record = without_line_end(record_of(row));
    // Most values that hold a line end are told from rows at a glance.
    const bool goes_on = record.find(dialect_.delimiter, text_ + line_end - record.data()) != std::string_view::npos;
    if (goes_on && has_row_on_each_line(record)) return row;
    ++row;
  }
  return std::nullopt;
}

}  // namespace rowturn
