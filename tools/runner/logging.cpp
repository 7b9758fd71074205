#include "tools/runner/logging.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "core/convert/table.hpp"
#include "core/options/options.hpp"

namespace rowturn {
namespace {

using spdlog::details::log_msg;

/// One part of a message as a JSON string.
template <spdlog::string_view_t log_msg::* Part>
class Quoted : public spdlog::custom_flag_formatter {
 public:
  void format(const log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    const Json text = std::string((message.*Part).begin(), (message.*Part).end());
    line.append(text.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<Quoted>(); }
};

/// A message as a person should see it, with nothing that a terminal would act on.
class Readable : public spdlog::custom_flag_formatter {
 public:
  explicit Readable(bool names_nodes) : names_nodes_(names_nodes) {}

  void format(const log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    const std::string text(message.payload.begin(), message.payload.end());
    line.append(printable(names_nodes_ ? fmt::format("{}: {}", message.logger_name, text) : text));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<Readable>(names_nodes_); }

 private:
  bool names_nodes_;
};

class WarningMark : public spdlog::custom_flag_formatter {
 public:
  void format(const log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    if (message.level == spdlog::level::warn) line.append(std::string_view("warning: "));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<WarningMark>(); }
};

std::unique_ptr<spdlog::formatter> make_formatter(bool json, bool dated, bool names_nodes) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<Quoted<&log_msg::logger_name>>('J');
  formatter->add_flag<Quoted<&log_msg::payload>>('K');
  formatter->add_flag<Readable>('W', dated || names_nodes);
  formatter->add_flag<WarningMark>('V');
  formatter->set_pattern(json ? R"({"time":"%Y-%m-%dT%H:%M:%S.%f%z","level":"%l","thread":%t,"node":%J,"message":%K})"
                         : dated ? "%Y-%m-%d %H:%M:%S.%f %-5l [%t] %W"
                                 : "%V%W");
  return formatter;
}

}  // namespace

std::shared_ptr<spdlog::logger> make_logger(spdlog::level::level_enum level) {
  auto logger = std::make_shared<spdlog::logger>("rowturn");
  logger->set_level(level);
  logger->flush_on(spdlog::level::debug);
  return logger;
}

void log_to_standard_error(spdlog::logger& logger, spdlog::level::level_enum level, bool json, bool names_nodes) {
  const spdlog::sink_ptr& sink = logger.sinks().emplace_back(std::make_shared<spdlog::sinks::stderr_sink_mt>());
  sink->set_level(level);
  sink->set_formatter(make_formatter(json, level < spdlog::level::info, names_nodes));
}

spdlog::sink_ptr make_file_log(const std::string& file, bool json) try {
  auto sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(file);
  sink->set_formatter(make_formatter(json, true, true));
  return sink;
} catch (const spdlog::spdlog_ex& error) {
  refuse("--log-file: {}", error.what());
}

}  // namespace rowturn
