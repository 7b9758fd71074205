#pragma once

// What a component of a host's own needs to read files as the built-in sources do, or to put batches aside.

#include <rowturn.hpp>

#include "components/shared/files/table_source.hpp"
#include "components/shared/text/text_source.hpp"
#include "core/operator/spool.hpp"
