#pragma once

#include <rowturn/plan.hpp>

namespace rowturn {

enum class ExplainFormat : uint8_t { text, dot, mermaid };
std::span<const std::string_view> choices(ExplainFormat);

/// Each output's columns, their types and where they came from, which nodes wait, and as text the pipelines.
std::string explain(const Plan& plan, ExplainFormat format);

}  // namespace rowturn
