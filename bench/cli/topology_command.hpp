// `gclab topology`: shows a machine, and where flags would put the workers and eden's chunks on it.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command topology_command();

}  // namespace gclab::bench
