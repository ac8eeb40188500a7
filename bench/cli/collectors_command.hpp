// `gclab collectors`: lists the collectors that can run.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command collectors_command();

}  // namespace gclab::bench
