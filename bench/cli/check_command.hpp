// `gclab check`: runs the conformance kit on a collector.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command check_command();

}  // namespace gclab::bench
