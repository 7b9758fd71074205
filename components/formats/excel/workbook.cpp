#include "components/formats/excel/workbook.hpp"

#include <charconv>

#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

size_t whole_number(std::string_view text, size_t otherwise = 0) {
  std::from_chars(text.begin(), text.end(), otherwise);
  return otherwise;
}

/// The parts that `part` refers to, each by its id and by the last word of its type. A tab without cells has no part.
std::map<std::string, std::string> related_parts(const Archive& archive, const std::filesystem::path& part) {
  std::map<std::string, std::string> parts;
  archive.scan(part.parent_path() / "_rels" / (part.filename().string() + ".rels"), [&](std::string_view name,
                                                                                        Attributes attributes) {
    if (name != "Relationship") return;
    const std::string target = (part.parent_path() / attributes["Target"]).lexically_normal().relative_path();
    parts.emplace(attributes["Id"], target);
    const std::string_view type = attributes["Type"];
    if (type.ends_with("/chartsheet") || type.ends_with("/dialogsheet")) parts[std::string(attributes["Id"])].clear();
    parts.emplace(attributes["Type"].substr(attributes["Type"].rfind('/') + 1), target);
  });
  return parts;
}

struct SharedStrings : TextCollector {
  Bytes texts;
  RawVector<size_t> ends;

  void close(std::string_view name) override {
    TextCollector::close(name);
    if (name != "si") return;
    append_unescaped(value, texts);
    ends.push_back(texts.size());
    value.clear();
  }
};

}  // namespace

std::optional<CellAddress> CellAddress::parse(std::string_view text) {
  CellAddress address;
  for (const char letter : text) {
    if (is_digit(letter) && address.row < UINT32_MAX) {
      address.row = address.row * 10 + (letter - '0');
    } else if (const int lower = letter | 0x20;
               lower >= 'a' && lower <= 'z' && address.row == 0 && address.column <= kMostColumns) {
      address.column = address.column * 26 + (lower - 'a' + 1);
    } else if (letter != '$') {
      return std::nullopt;
    }
  }
  return address.column <= kMostColumns ? std::optional(address) : std::nullopt;
}

std::string CellAddress::text() const {
  std::string letters;
  for (size_t left = column; left > 0; left = (left - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + (left - 1) % 26));
  return letters + std::to_string(row);
}

class Workbook::RowParser : public TextCollector {
 public:
  explicit RowParser(const Workbook& book) : book_(book) {}

  void open(std::string_view name, Attributes attributes) override {
    if (name == "c") {
      open_cell(attributes);
    } else if (name == "row") {
      rows.lines.push_back({whole_number(attributes["r"]), rows.cells.size(), rows.cells.size()});
      column_ = 0;
    } else {
      formula_ = formula_ || name == "f";
      if (name == "is") value.clear();  // some writers store an inline string as a value too
      if (name == "v" && type_ == "inlineStr" && !value.empty()) return;
      TextCollector::open(name, attributes);
    }
  }

  void close(std::string_view name) override {
    TextCollector::close(name);
    if (name == "c") close_cell();
  }

  SheetRows rows;

 private:
  void open_cell(Attributes attributes) {
    const size_t before = column_++;
    type_.clear();
    style_ = 0;
    for (const char** pair = attributes.pairs; *pair != nullptr; pair += 2) {
      if (pair[0][1] != '\0') continue;
      if (pair[0][0] == 'r') column_ = CellAddress::parse(pair[1]).value_or(CellAddress()).column;
      if (pair[0][0] == 't') type_ = pair[1];
      if (pair[0][0] == 's') style_ = whole_number(pair[1]);
    }
    if (rows.lines.empty() || column_ <= before || column_ > CellAddress::kMostColumns)
      fail("the cell {} is out of place", quote(attributes["r"]));
    value.clear();
    has_value = formula_ = false;
  }

  void close_cell() {
    const auto column = static_cast<uint32_t>(column_ - 1);
    const std::string_view type = type_;
    const bool is_placeholder = book_.awaits_calculation_ && value == "0" && (type.empty() || type == "n");
    if (formula_ && (!has_value || (value.empty() && type != "str") || is_placeholder))
      rows.lines.back().uncalculated = column;
    if (value.empty()) return;
    const size_t before = rows.texts.size();
    bool is_number = false;
    if (type == "s") {
      const size_t index = whole_number(value, SIZE_MAX);
      if (index >= book_.string_ends_.size() - 1)
        fail("a cell refers to the string {}, which is missing", quote(value));
      rows.texts.append(
          {book_.strings_.data() + book_.string_ends_[index], book_.strings_.data() + book_.string_ends_[index + 1]});
    } else if (type.empty() || type == "n") {
      const CellStyle style = style_ < book_.styles_.size() ? book_.styles_[style_] : CellStyle();
      append_number(value, style, book_.from_1904_, rows.texts);
      is_number = style.meaning == CellStyle::Meaning::number;
    } else {
      append_unescaped(type != "b" ? value : value == "0" || value == "false" ? "false" : "true", rows.texts);
    }
    if (rows.texts.size() > Archive::kLargestScanned)
      fail("a few of its rows unpack to more than {}", ByteSize{Archive::kLargestScanned}.text());
    if (rows.texts.size() == before) return;
    rows.cells.push_back({column, is_number ? 1U : 0U, static_cast<uint32_t>(rows.texts.size())});
    rows.lines.back().end_cell = rows.cells.size();
  }

  const Workbook& book_;
  size_t column_ = 0;
  size_t style_ = 0;
  std::string type_;
  bool formula_ = false;
};

Workbook::Workbook(const std::string& path, const std::optional<std::string>& sheet, Context& context)
    : context_(context), archive_(path), reservation_(context.hold()) {
  const std::string book = related_parts(archive_, "")["officeDocument"];
  std::map<std::string, std::string> parts = related_parts(archive_, book);
  sheet_part_ = find_sheet(book, parts, sheet);
  if (archive_.has(parts["styles"])) read_styles(parts["styles"]);
  if (archive_.has(parts["sharedStrings"])) read_strings(parts["sharedStrings"]);
  rows_ = std::make_unique<Archive::Items>(archive_, sheet_part_, "sheetData", "row");
}

std::string Workbook::find_sheet(const std::string& book, std::map<std::string, std::string>& parts,
                                 const std::optional<std::string>& sheet) {
  const auto is_set = [](std::string_view flag) { return flag == "1" || flag == "true"; };
  Schema names;
  std::vector<std::string> tabs;
  std::optional<size_t> found;
  archive_.scan(book, [&](std::string_view name, Attributes attributes) {
    if (name == "workbookPr") from_1904_ = from_1904_ || is_set(attributes["date1904"]);
    if (name == "calcPr") awaits_calculation_ = is_set(attributes["fullCalcOnLoad"]);
    if (name != "sheet") return;
    const std::string& part = tabs.emplace_back(parts[std::string(attributes["id"])]);
    if (!found && !part.empty() && (attributes["state"].empty() || attributes["state"] == "visible"))
      found = names.size();
    names.add({std::string(attributes["name"])});
  });
  const auto has_cells = [](const std::string& part) { return !part.empty(); };
  if (std::ranges::none_of(tabs, has_cells)) fail("it has no sheet with cells");
  if (!sheet) {
    const size_t position = found.value_or(std::ranges::find_if(tabs, has_cells) - tabs.begin());
    if (const auto count = std::ranges::count_if(tabs, has_cells); count > 1) {
      guess = diagnose("took the sheet {}, one of {}; {} overrides this", quote(names[position].name), count,
                       Setting{"sheet"});
    }
    return tabs[position];
  }
  const size_t position =
      names.find(*sheet).value_or(std::ranges::all_of(*sheet, is_digit) ? whole_number(*sheet) - 1 : SIZE_MAX);
  if (position >= tabs.size()) refuse("sheet: there is no sheet {}{}", quote(*sheet), suggest(*sheet, names.names()));
  if (!has_cells(tabs[position])) refuse("sheet: {} is a chart, and has no cells", quote(names[position].name));
  return tabs[position];
}

void Workbook::for_each_merged_range(const std::function<void(CellAddress, CellAddress)>& take) const {
  archive_.for_each_attribute(sheet_part_, "mergeCell", "ref", [&](std::string_view range) {
    const auto first = CellAddress::parse(range.substr(0, range.find(':')));
    const auto last = CellAddress::parse(range.substr(range.find(':') + 1));
    if (first && last) take(*first, *last);
  });
}

void Workbook::read_styles(const std::string& part) {
  std::map<size_t, CellStyle> custom;
  bool of_cells = false;
  archive_.scan(part, [&](std::string_view name, Attributes attributes) {
    const size_t id = whole_number(attributes["numFmtId"]);
    if (name == "numFmt") custom.emplace(id, CellStyle::of_code(attributes["formatCode"]));
    if (name == "cellXfs" || name == "cellStyleXfs") of_cells = name == "cellXfs";
    if (name == "xf" && of_cells) styles_.push_back(custom.contains(id) ? custom[id] : CellStyle::of_builtin(id));
  });
}

template <class Parser, class... Arguments>
std::deque<Parser> Workbook::parse_ahead(Archive::Items& items, const Arguments&... arguments) {
  const auto unpack = [&](size_t count) {
    for (size_t bytes = 0; ahead_.size() < count && bytes < Archive::kLargestHeld / 4; bytes += ahead_.back().size()) {
      Bytes piece = items.next();
      if (piece.empty()) return;
      ahead_.push_back(std::move(piece));
    }
  };
  unpack(1);
  const std::vector<Bytes> pieces = std::exchange(ahead_, {});
  std::deque<Parser> parsers;
  for (size_t i = 0; i < pieces.size(); ++i) parsers.emplace_back(arguments...);
  context_.run.parallel_for(pieces.size() + 1, [&](size_t i) {
    i == 0 ? unpack(8 * context_.run.threads) : parse_xml_fragment(view(pieces[i - 1]), parsers[i - 1]);
  });
  return parsers;
}

void Workbook::read_strings(const std::string& part) {
  Archive::Items items(archive_, part, "sst", "si");
  for (std::deque<SharedStrings> parsed; !(parsed = parse_ahead<SharedStrings>(items)).empty();) {
    for (const SharedStrings& some : parsed) {
      for (const size_t end : some.ends) string_ends_.push_back(strings_.size() + end);
      strings_.append(some.texts);
    }
    reservation_.set(strings_.size() + string_ends_.bytes());
    if (reservation_.bytes() > std::max(context_.run.memory_limit, Context::kWorkingMemory))
      context_.fail_for_memory("the workbook's table of strings");
  }
}

std::vector<SheetRows> Workbook::next() {
  std::vector<SheetRows> all;
  for (RowParser& parser : parse_ahead<RowParser>(*rows_, *this)) {
    for (SheetRows::Line& line : parser.rows.lines) {
      if (line.number != 0 && line.number <= last_row_) fail("row {} is out of place", line.number);
      last_row_ = line.number = line.number == 0 ? last_row_ + 1 : line.number;
    }
    all.push_back(std::move(parser.rows));
  }
  return all;
}

}  // namespace rowturn
