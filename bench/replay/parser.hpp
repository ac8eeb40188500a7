// Reads a scenario file. Whatever can be refused without running it is refused here.
#pragma once

#include <gclab/bench/replay/scenario.hpp>

namespace gclab::bench::replay {

/// Throws an error that names the file, the line and the cause.
Scenario read_scenario(const std::string& path);

/// The same for a file that has been read.
Scenario parse_scenario(std::string source, const std::string& path);

}  // namespace gclab::bench::replay
