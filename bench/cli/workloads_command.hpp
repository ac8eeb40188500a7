// `gclab workloads`: lists the built-in workloads, with the heap that suits each.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command workloads_command();

}  // namespace gclab::bench
