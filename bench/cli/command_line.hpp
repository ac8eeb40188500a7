// From the words of a command line to a command's run.
#pragma once

#include <span>

#include <gclab/bench/cli/command.hpp>

namespace gclab::bench {

/// Runs the command that the words name, or prints help or the version. Throws for bad usage.
ExitStatus dispatch(std::span<const Command> commands, const Registry& registry, const Launch& launch);

}  // namespace gclab::bench
