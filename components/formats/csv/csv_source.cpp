#include "components/components.hpp"
#include "components/formats/csv/csv_head.hpp"
#include "components/formats/csv/csv_records.hpp"

namespace rowturn {
namespace {

class CsvReader : public TextSource {
 public:
  CsvReader(const CsvOptions& options, Context& of_node)
      : TextSource(FileSet(options.files, of_node), options.encoding, of_node), options_(options) {
    for (size_t file = 0; file < files.size(); ++file) {
      auto input = open(file, options.head.skip.value_or(0), options.max_record.bytes);
      CsvHead& head = heads_.emplace_back(CsvHead::read(*input, files[file].name, options, context));
      files.add_columns(file, std::exchange(head.table.columns, {}));
      add_body({head.dialect, head.lines_above, options.head.footer.value_or(0), std::move(input)});
    }
    const Schema& own = files.columns().schema();
    const auto declared = files.bind_types(options.fields.types, own);
    for (const CsvHead& head : heads_) {
      const bool semicolons = head.dialect.delimiter == ';';
      if (specs_[semicolons].empty()) specs_[semicolons] = options.fields.specs(declared, semicolons);
    }
    std::vector<TypeSpec> specs = specs_[specs_[1].empty() ? 0 : 1];
    // Beside files with commas, those with semicolons cannot say what a comma in a number means.
    for (TypeSpec& spec : specs) spec.marks.comma_may_divide = specs_[0].empty();
    outputs = {files.with_path_columns(typed_schema(own, specs))};
  }

 private:
  struct LastRow {
    std::string label;
    Origin origin;
  };

  const std::vector<TypeSpec>& specs_of(size_t file) const { return specs_[dialect_of(file).delimiter == ';']; }

  std::vector<std::string_view> decode(TextChunk& chunk, Work& work) const override {
    CsvRecords table(chunk, heads_[chunk.file], options_, work);
    watch(table, heads_[chunk.file].table, work);
    std::vector<Column> columns;
    for (const TypeSpec& spec : specs_of(chunk.file)) {
      const size_t column = columns.size();
      if (!wanted[column] && spec.type.is_text() && spec.type.size == 0) {
        columns.push_back(make_pruned(work.input.rows));
      } else if (const auto field = files.columns().position(chunk.file, column)) {
        columns.push_back(table.parse(*field, spec, outputs[0][column].name));
      } else {
        columns.push_back(make_nulls(spec.type, work.input.rows));
      }
    }
    files.append_path_columns(chunk.file, work, columns);
    work.emit(std::move(columns));
    return work.faults.empty() ? std::vector<std::string_view>() : table.raw();
  }

  /// Looks for what deserves a warning.
  void watch(const CsvRecords& table, const TableHead& head, Work& work) const {
    if (const auto origin = table.repeated_header)
      work.checks.emplace_back([&head, origin] { head.note_repeated_header(*origin); });
    if (work.input.rows == 0) return;
    const size_t last = work.input.rows - 1;
    work.checks.emplace_back(
        [this, row = LastRow{std::string(table.label(last)), work.input.origins[last]}] { last_row_ = row; });
    if (options_.quote.given || context.has_warned(Warning::Code::quoted_rows)) return;
    if (const auto row = table.find_quoted_rows())
      work.checks.emplace_back([this, origin = work.input.origins[*row]] { warn_of_quoted_rows(origin); });
  }

  void warn_of_quoted_rows(Origin origin) const {
    if (context.has_warned(Warning::Code::quoted_rows)) return;
    context.warn(Warning::Code::quoted_rows,
                 diagnose("{}: quotes join lines that each look like a whole row; if they are only characters, "
                          "set {}, or else set {}",
                          context.run.origins.describe(origin), Setting{"quote", "null"}, Setting{"quote", R"("\"")"}));
  }

  void end_file(size_t file) const override {
    if (const auto last = std::exchange(last_row_, std::nullopt))
      heads_[file].table.note_last_row(last->label, last->origin);
  }

  const CsvOptions& options_;
  std::vector<CsvHead> heads_;
  mutable std::optional<LastRow> last_row_;     ///< so far, for the checks alone
  std::array<std::vector<TypeSpec>, 2> specs_;  ///< for other files, and for those with semicolons
};

class CsvSource : public Component {
 public:
  void declare(Options& options) override { options_.declare(options); }
  void check() const override { options_.check(); }
  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<CsvReader>(options_, binding.context);
  }

 private:
  CsvOptions options_;
};

}  // namespace

void add_csv_source(Registry& registry) {
  registry.add<CsvSource>("csv_source", Inputs::none,
                          "Reads delimited text, which may be compressed (.gz, .zst, .bz2).");
}

}  // namespace rowturn
