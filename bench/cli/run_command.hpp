// `gclab run`: runs a workload or rebuilds a heap dump, and reports its collections.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command run_command();

}  // namespace gclab::bench
