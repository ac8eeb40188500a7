// `gclab run`: runs a job on a heap, and reports its collections.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command run_command();

}  // namespace gclab::bench
