#include "components/components.hpp"
#include "components/shared/text/text_columns.hpp"
#include "components/shared/text/text_source.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {
namespace {

struct FixedColumn {
  std::string name;
  size_t width = 0;

  void declare(Options& options) {
    options.optional("name", name, "The column's name. Unset, these characters are skipped.");
    options.required("width", width, "Its width in characters.");
  }

  void check() const {
    if (width == 0) refuse("width: it must be 1 or more");
  }
};

struct FixedWidthSource : Component {
  FileOptions files;
  std::vector<FixedColumn> columns;
  FieldOptions fields;
  size_t skip = 0;
  size_t footer = 0;
  Encoding encoding;

  void declare(Options& options) override {
    files.declare(options);
    options.required("columns", columns, "The fields of a line, from left to right.");
    fields.declare(options);
    options.optional("skip", skip, "Lines to leave out at the start.");
    options.optional("footer", footer, "Lines to leave out at the end, not counting blank ones.");
    options.optional("encoding", encoding, "Any encoding that iconv knows.");
  }

  Schema names() const {
    Schema named;
    for (const FixedColumn& column : columns) {
      if (!column.name.empty()) named.add({column.name});
    }
    return named;
  }

  void check() const override {
    fields.check();
    if (names().size() == 0) refuse("columns: give at least one a name");
    names().check_names();
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override;
};

class FixedWidthReader : public TextSource {
 public:
  FixedWidthReader(const FixedWidthSource& options, Context& of_node)
      : TextSource(FileSet(options.files, of_node), options.encoding, of_node),
        columns_(options.columns),
        specs_(options.fields.specs(files.bind_types(options.fields.types, options.names()))) {
    for (size_t file = 0; file < files.size(); ++file) {
      add_body({{}, options.skip, options.footer, open(file, options.skip, Dialect().max_record)});
    }
    outputs = {files.with_path_columns(typed_schema(options.names(), specs_))};
  }

 private:
  std::vector<std::string_view> decode(TextChunk& chunk, Work& work) const override {
    const std::vector<std::string_view> lines = lines_of(chunk, work);
    const char* text = chunk.text().data();
    const bool ascii = count_characters(chunk.text()) == chunk.size;
    std::vector<std::string_view> rests = lines;
    for (size_t row = 0; work.faults.removes_any() && row < rests.size(); ++row) {
      if (work.faults.removes(row)) rests[row].remove_suffix(rests[row].size());
    }
    Rows begins(lines.size());
    Rows ends(lines.size());
    std::vector<Column> columns;
    for (const FixedColumn& column : columns_) {
      for (size_t row = 0; row < rests.size(); ++row) {
        std::string_view field =
            ascii ? rests[row].substr(0, column.width) : first_characters(rests[row], column.width);
        rests[row].remove_prefix(field.size());
        field = without_outer_spaces(field);
        begins[row] = static_cast<Row>(field.data() - text);
        ends[row] = begins[row] + static_cast<Row>(field.size());
      }
      if (column.name.empty()) continue;
      columns.push_back(parse_column({text, begins.data(), ends.data(), 1, 0, lines.size()}, {}, specs_[columns.size()],
                                     work.faults, column.name));
    }
    for (size_t row = 0; row < rests.size(); ++row) {
      if (without_outer_spaces(rests[row]).empty()) continue;
      work.faults.add(row, Code::malformed_row, {}, [&] {
        return fmt::format(
            R"({} goes on after the last column with {}; to skip that, add a nameless entry to "columns")",
            quote(lines[row]), quote(rests[row]));
      });
    }
    files.append_path_columns(chunk.file, work, columns);
    work.emit(std::move(columns));
    return lines;
  }

  const std::vector<FixedColumn>& columns_;
  std::vector<TypeSpec> specs_;
};

std::unique_ptr<Operator> FixedWidthSource::bind(Binding& binding) const {
  return std::make_unique<FixedWidthReader>(*this, binding.context);
}

}  // namespace

void add_fixed_width_source(Registry& registry) {
  registry.add<FixedWidthSource>("fixed_width_source", Inputs::none,
                                 "Reads lines whose fields have fixed widths. Fields are trimmed.");
}

}  // namespace rowturn
