#pragma once

#include <spdlog/logger.h>

#include <string>

namespace rowturn {

/// A log that goes nowhere yet.
std::shared_ptr<spdlog::logger> make_logger(spdlog::level::level_enum level);

// With `json`, each line is one object.
void log_to_standard_error(spdlog::logger& logger, spdlog::level::level_enum level, bool json, bool names_nodes);
/// Appends to the file.
spdlog::sink_ptr make_file_log(const std::string& file, bool json);

}  // namespace rowturn
