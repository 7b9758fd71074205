#include <future>

#include <rowturn/package.hpp>
#include "core/io/channel.hpp"

namespace rowturn {
namespace {

constexpr size_t kBatchesAhead = 8;

class RunningReader : public OutputReader {
 public:
  RunningReader(const Package& package, const std::string& output, RunOptions options)
      : options_(std::move(options)), host_stop_(options_.stop, [this] { stop_.request_stop(); }) {
    options_.stop = stop_.get_token();
    options_.outputs[output] = {
        [this](auto batch) { batches_.push(std::move(batch), 1, stop_.get_token()); },
        [this](const auto& schema) { batches_.push(arrow::RecordBatch::MakeEmpty(schema).ValueOrDie(), 1); }};
    result_ = std::async(std::launch::async, [this, package] {
      const std::shared_ptr<void> closer(nullptr, [this](void*) { batches_.close(); });
      return package.run(options_);
    });
    taken_ = batches_.take();
    if (taken_.empty()) result_.get();
    schema_ = taken_.at(0)->schema();
    taken_.pop_front();
  }

  ~RunningReader() override { stop_.request_stop(); }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override try {
    *batch = nullptr;
    if (taken_.empty()) taken_ = batches_.take();
    if (taken_.empty()) {
      result_.get();
    } else {
      *batch = std::move(taken_.front());
      taken_.pop_front();
    }
    return arrow::Status::OK();
  } catch (const std::exception& error) {
    return arrow::Status::ExecutionError(error.what());
  }

  arrow::Status Close() override {
    stop_.request_stop();
    result_.wait();
    return arrow::Status::OK();
  }

  Summary finish() override { return result_.get(); }

 private:
  RunOptions options_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> host_stop_;
  Channel<std::shared_ptr<arrow::RecordBatch>> batches_{kBatchesAhead};
  std::deque<std::shared_ptr<arrow::RecordBatch>> taken_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_future<Summary> result_;  ///< the last member, since its destructor waits for the run
};

}  // namespace

std::shared_ptr<OutputReader> Package::read(const std::string& output, RunOptions options) const {
  return std::make_shared<RunningReader>(*this, output, std::move(options));
}

}  // namespace rowturn
