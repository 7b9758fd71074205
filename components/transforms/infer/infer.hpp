#pragma once

#include "core/operator/component.hpp"

namespace rowturn {

/// Follows a node whose `types` say "infer": it sees all that node's rows, and then converts them.
std::shared_ptr<const Component> make_infer();

}  // namespace rowturn
