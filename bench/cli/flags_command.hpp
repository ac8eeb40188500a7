// `gclab flags`: lists the flags from their declarations, for people, scripts and the manual.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command flags_command();

}  // namespace gclab::bench
