#include "tools/python/native/arrow_streams.hpp"

#include <arrow/array/data.h>
#include <arrow/c/bridge.h>
#include <arrow/type.h>

#include "components/shared/arrow/arrow_status.hpp"
#include "components/shared/arrow/interchange.hpp"
#include "core/convert/format.hpp"
#include "core/convert/table.hpp"

namespace rowturn::python {
namespace {

constexpr const char* kStreamCapsule = "arrow_array_stream";
constexpr size_t kRowsShown = 10;
constexpr size_t kColumnsShown = 12;

/// A consumer moves the struct out, and clears its `release`.
template <class Struct, class Fill>
nb::capsule in_capsule(const char* name, Fill fill) {
  auto made = std::make_unique<Struct>();
  checked(fill(made.get()));
  return nb::capsule(made.release(), name, [](void* pointer) noexcept {
    const std::unique_ptr<Struct> held(static_cast<Struct*>(pointer));
    if (held->release != nullptr) held->release(held.get());
  });
}

nb::capsule export_reader(const std::shared_ptr<arrow::RecordBatchReader>& reader) {
  return in_capsule<ArrowArrayStream>(kStreamCapsule,
                                      [&](auto* out) { return arrow::ExportRecordBatchReader(reader, out); });
}

class CallingReader : public arrow::RecordBatchReader {
 public:
  CallingReader(std::shared_ptr<arrow::Schema> schema, nb::callable more)
      : schema_(std::move(schema)), more_(more.release()) {}

  ~CallingReader() override {
    if (!nb::is_alive()) return;
    const nb::gil_scoped_acquire gil;
    more_.dec_ref();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    if (next_ == taken_.size()) ARROW_RETURN_NOT_OK(refill());
    *batch = next_ < taken_.size() ? std::move(taken_[next_++]) : nullptr;
    return arrow::Status::OK();
  }

 private:
  arrow::Status refill() {
    if (!nb::is_alive()) return arrow::Status::Cancelled("Python has ended");
    const nb::gil_scoped_acquire gil;
    try {
      const nb::object more = more_();
      taken_ = more.is_none() ? arrow::RecordBatchVector() : nb::cast<const Batches&>(more).list;
      next_ = 0;
      return arrow::Status::OK();
    } catch (const nb::python_error& error) {
      return arrow::Status::IOError(nb::type_name(error.type()).c_str(), ": ", nb::str(error.value()).c_str());
    }
  }

  std::shared_ptr<arrow::Schema> schema_;
  nb::handle more_;  ///< owned
  arrow::RecordBatchVector taken_;
  size_t next_ = 0;
};

}  // namespace

int64_t Batches::rows() const {
  int64_t count = 0;
  for (const auto& batch : list) count += batch->num_rows();
  return count;
}

std::string Batches::head() const {
  const Schema columns = from_arrow(*schema);
  const size_t width = std::min(columns.size(), kColumnsShown);
  Table table = Table::headed_by(std::span(columns.fields()).first(width));
  for (const auto& batch : list) {
    for (int64_t row = 0; row < batch->num_rows() && table.rows.size() < kRowsShown + 2; ++row) {
      auto& cells = table.rows.emplace_back();
      for (size_t i = 0; i < width; ++i) {
        const Column value = import_column(batch->column_data()[i]->Slice(row, 1));
        cells.push_back(text_at(value, columns[i].type, 0).value_or("null"));
      }
    }
  }
  return table.text();
}

std::shared_ptr<arrow::RecordBatchReader> import_stream(const nb::capsule& capsule) {
  void* stream = PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule);
  if (stream == nullptr) throw nb::python_error();
  return checked(arrow::ImportRecordBatchReader(static_cast<ArrowArrayStream*>(stream)), "cannot read an input");
}

nb::capsule export_schema(const arrow::Schema& schema) {
  return in_capsule<ArrowSchema>("arrow_schema", [&](auto* out) { return arrow::ExportSchema(schema, out); });
}

nb::capsule export_stream(const Batches& batches) {
  return export_reader(checked(arrow::RecordBatchReader::Make(batches.list, batches.schema)));
}

nb::capsule export_stream(std::shared_ptr<arrow::Schema> schema, nb::callable more) {
  return export_reader(std::make_shared<CallingReader>(std::move(schema), std::move(more)));
}

}  // namespace rowturn::python
