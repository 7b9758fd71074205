#include "components/components.hpp"
#include "components/formats/excel/sheet_table.hpp"
#include "components/shared/files/table_source.hpp"
#include "components/shared/text/text_columns.hpp"

namespace rowturn {
namespace {

struct ExcelSource : Component {
  FileOptions files;
  std::optional<std::string> sheet;
  CellRange range;
  HeadOptions head;
  FieldOptions fields;

  void declare(Options& options) override {
    files.declare(options);
    options.optional("sheet", sheet, "The sheet's name, or its position from 1. Unset, the first visible one.");
    options.optional("range", range, "The cells to read, as in B3:F20, B3 or B:F. Unset, all.");
    head.declare(options);
    fields.declare(options);
  }

  void check() const override { fields.check(); }
  std::unique_ptr<Operator> bind(Binding& binding) const override;
};

class ExcelReader : public TableSource {
 public:
  ExcelReader(const ExcelSource& options, Context& of_node)
      : TableSource(FileSet(options.files, of_node), of_node), options_(options) {
    files.make_seekable(true, context);
    for (size_t file = 0; file < files.size(); ++file) {
      auto table = open(file);
      layouts_.push_back(reading(file, [&] { return table->find_layout(files[file].name); }));
      files.add_columns(file, std::exchange(layouts_.back().head.columns, {}));
      if (file == 0) table_ = std::move(table);
    }
    specs_ = options.fields.specs(files.bind_types(options.fields.types, files.columns().schema()));
    set_types({specs_.begin(), specs_.end()});
  }

  void process(Work& work, Piece& piece) const override {
    const Texts formulas(piece.batch.columns.end()[-2]);
    const Texts strays(piece.batch.columns.back());
    for (size_t row = 0; row < strays.size(); ++row) {
      if (!strays.valid[row] && !formulas.valid[row]) continue;
      work.faults.add(row, Code::malformed_row, {}, [&] {
        return strays.valid[row]
                   ? diagnose("{} lies outside the table; see {} and {}", strays[row], Setting{"range"},
                              Setting{"skip"})
                   : diagnose("the formula in {} has no stored value; open the workbook and save it again",
                              formulas[row]);
      });
    }
    TableSource::process(work, piece);
  }

 private:
  template <class Step>
  auto reading(size_t file, Step step) const -> decltype(step()) try {
    return step();
  } catch (const RunError& error) {
    throw error.cause == RunError::Cause::failure
        ? error.reworded(diagnose("{}: {}", files[file].name, error.diagnostic))
        : error;
  }

  std::unique_ptr<SheetTable> open(size_t file) const {
    files[file].check_unchanged();
    return reading(file, [&] {
      return std::make_unique<SheetTable>(std::make_unique<Workbook>(files[file].path, options_.sheet, context),
                                          options_.range, options_.head, files[file].origin, context);
    });
  }

  Window plan_window() override {
    return {[this] { return next_rows(); }};
  }

  std::vector<Piece> next_rows() {
    std::vector<Piece> window;
    while (table_) {
      const auto commas = files.columns().of_table(file_, [&](size_t column) { return specs_[column].wants_comma(); });
      for (SheetTable::Part& part : reading(file_, [&] { return table_->next(layouts_[file_], commas); }))
        window.push_back({std::move(part.batch), file_, part.dropped});
      if (!window.empty()) break;
      table_.reset();
      if (++file_ < files.size()) table_ = open(file_);
    }
    return window;
  }

  const ExcelSource& options_;
  std::vector<TypeSpec> specs_;
  std::vector<SheetTable::Layout> layouts_;
  std::unique_ptr<SheetTable> table_;
  size_t file_ = 0;
};

std::unique_ptr<Operator> ExcelSource::bind(Binding& binding) const {
  return std::make_unique<ExcelReader>(*this, binding.context);
}

}  // namespace

void add_excel_source(Registry& registry) {
  registry.add<ExcelSource>("excel_source", Inputs::none,
                            "Reads a sheet of an .xlsx workbook. Cells arrive undeclared, and dates in ISO form.");
}

}  // namespace rowturn
