#include "tools/python/native/job.hpp"

#include <spdlog/sinks/callback_sink.h>

#include "core/base/unicode.hpp"

namespace rowturn::python {
namespace {

constexpr std::chrono::milliseconds kMoment{50};
constexpr size_t kBatchesAhead = 8;

}  // namespace

template <class Change>
void Job::announce(Change change) {
  const std::scoped_lock lock(mutex_);
  change();
  changed_.notify_all();
}

Job::Job(Package package, RunOptions options, const std::vector<std::string>& outputs,
         const std::vector<std::string>& discarded, bool streamed, int log_level)
    : streamed_(streamed) {
  for (const std::string& name : discarded) options.outputs[name] = {[](const auto&) {}};
  for (const std::string& name : outputs) options.outputs[name] = output_into(outputs_[name]);
  options.progress = [this](const Summary& summary) {
    std::string json = summary.json().dump(-1, ' ', false, Json::error_handler_t::replace);
    const std::scoped_lock lock(mutex_);
    summary_ = std::move(json);
  };
  options.logger = std::make_shared<spdlog::logger>(
      "", std::make_shared<spdlog::sinks::callback_sink_st>([this](const spdlog::details::log_msg& message) {
        std::string text = escape_bad_bytes(fmt::to_string(message.payload));
        const std::scoped_lock lock(mutex_);
        records_.emplace_back(message.level, fmt::to_string(message.logger_name), std::move(text));
      }));
  options.logger->set_level(static_cast<spdlog::level::level_enum>(log_level));
  thread_ = std::jthread([this, package = std::move(package), options = std::move(options)](
                             const std::stop_token& stop) mutable { run(package, std::move(options), stop); });
}

HostOutput Job::output_into(Batches& batches) {
  const auto on_batch = [this, &batches](std::shared_ptr<arrow::RecordBatch> batch) {
    std::unique_lock lock(mutex_);
    if (streamed_) changed_.wait(lock, [&] { return batches.list.size() < kBatchesAhead || closing_; });
    batches.list.push_back(std::move(batch));
    news_ = streamed_;
    if (news_) changed_.notify_all();
  };
  const auto on_schema = [this, &batches](const std::shared_ptr<arrow::Schema>& schema) {
    announce([&] {
      batches.schema = schema;
      news_ = streamed_;
    });
  };
  return {on_batch, on_schema};
}

void Job::run(const Package& package, RunOptions options, const std::stop_token& stop) {
  std::exception_ptr failure;
  options.stop = stop;
  try {
    package.run(options);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  announce([&] {
    failure_ = failure;
    ended_ = true;
  });
}

bool Job::wait() {
  const nb::gil_scoped_release released;
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, kMoment, [&] { return news_ || ended_; });
}

bool Job::ended() {
  const std::scoped_lock lock(mutex_);
  return ended_;
}

std::optional<Batches> Job::columns(const std::string& output) {
  const std::scoped_lock lock(mutex_);
  const auto& schema = outputs_.at(output).schema;
  return schema ? std::optional(Batches{schema}) : std::nullopt;
}

Batches Job::take(const std::string& output) {
  Batches taken;
  announce([&] {
    Batches& held = outputs_.at(output);
    taken = {held.schema, std::exchange(held.list, {})};
    news_ = false;
  });
  return taken;
}

std::vector<Job::Record> Job::take_records() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(records_, {});
}

std::optional<std::string> Job::take_summary() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(summary_, std::nullopt);
}

void Job::check() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void Job::close() {
  const nb::gil_scoped_release released;  // an input that is written in Python needs it to return
  std::call_once(joined_, [&] {
    thread_.request_stop();
    announce([&] { closing_ = true; });
    thread_.join();
  });
}

}  // namespace rowturn::python
