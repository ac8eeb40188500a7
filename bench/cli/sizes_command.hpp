// `gclab sizes`: what the flags come to, and why. It reserves no memory.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command sizes_command();

}  // namespace gclab::bench
