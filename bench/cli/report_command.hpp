// `gclab report`: hands over to the Python package that is installed beside the command.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command report_command();

}  // namespace gclab::bench
