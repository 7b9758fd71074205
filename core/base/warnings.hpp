#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rowturn {

/// Says that a run rests on something doubtful. The message names the option that settles it.
struct Warning {
  enum class Code : uint8_t {
    titles,
    header_like_data,
    repeated_name,
    repeated_header,
    quoted_rows,
    total_row,
    near_keys
  };

  std::string node;
  Code code;
  std::string message;
};

std::span<const std::string_view> choices(Warning::Code);

}  // namespace rowturn
