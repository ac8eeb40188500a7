// `gclab minheap`: the smallest heap in which a workload or a dump completes.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command minheap_command();

}  // namespace gclab::bench
