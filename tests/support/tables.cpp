#include "tests/support/tables.hpp"

#include <arrow/array/array_base.h>
#include <arrow/scalar.h>
#include <arrow/util/iterator.h>

#include <numeric>

#include "components/shared/arrow/interchange.hpp"

namespace rowturn {

std::shared_ptr<arrow::RecordBatch> numbers(int64_t first, int64_t count) {
  RawVector<int64_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return arrow::RecordBatch::Make(arrow::schema({arrow::field("n", arrow::int64())}), count,
                                  {export_column(make_column({Kind::int64}, std::move(values)), arrow::int64())});
}

std::shared_ptr<arrow::RecordBatchReader> reader_of(std::shared_ptr<arrow::Schema> schema,
                                                    std::function<std::shared_ptr<arrow::RecordBatch>()> next) {
  auto batches = arrow::MakeFunctionIterator(
      [next = std::move(next)]() -> arrow::Result<std::shared_ptr<arrow::RecordBatch>> { return next(); });
  return arrow::RecordBatchReader::MakeFromIterator(std::move(batches), std::move(schema)).ValueOrDie();
}

std::shared_ptr<arrow::RecordBatchReader> reader_of(const std::shared_ptr<arrow::RecordBatch>& batch) {
  return arrow::RecordBatchReader::Make({batch}).ValueOrDie();
}

HostOutput Collected::output() {
  return {[this](const auto& batch) { add(*batch); }, [this](const auto& schema) { names = schema->field_names(); }};
}

void Collected::add(const arrow::RecordBatch& batch) {
  if (const arrow::Status status = batch.ValidateFull(); !status.ok()) throw std::logic_error(status.ToString());
  for (int64_t row = 0; row < batch.num_rows(); ++row) {
    std::string& text = rows.emplace_back();
    for (int column = 0; column < batch.num_columns(); ++column) {
      auto value = batch.column(column)->GetScalar(row).ValueOrDie();
      if (const auto* encoded = dynamic_cast<const arrow::DictionaryScalar*>(value.get()))
        value = encoded->GetEncodedValue().ValueOrDie();
      text += (column == 0 ? "" : ",") + value->ToString();
    }
  }
}

Package package_of(const std::string& nodes, const std::filesystem::path& folder, Registry registry) {
  return Package::from_json({{"nodes", Json::parse(nodes)}}, folder, std::move(registry));
}

}  // namespace rowturn
