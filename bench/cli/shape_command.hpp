// `gclab shape`: predicts how many workers an object graph can keep busy.
#pragma once

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

Command shape_command();

}  // namespace gclab::bench
