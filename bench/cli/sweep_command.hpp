// `gclab sweep`: runs a study, or goes on with one.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command sweep_command();

}  // namespace gclab::bench
