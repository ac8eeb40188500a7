// The executors and the workers' policies that come with gclab.
#pragma once

#include <gclab/core/plugin/registry.hpp>

namespace gclab::detail {

void add_worker_parts(Registry& registry);

}  // namespace gclab::detail
