// `gclab replay`: runs an allocation scenario, and reports its collections.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command replay_command();

}  // namespace gclab::bench
