// A study's plan, study.json: its cells with their commands, and all that they depend on.
#pragma once

#include <gclab/bench/run/json.hpp>
#include <gclab/bench/study/grid.hpp>

namespace gclab::bench::study {

/// `surveys` has one for each input. Throws ConfigError.
Json make_plan(const Grid& grid, std::vector<Json> surveys, const std::vector<std::string>& command_line);

/// The first thing in which a stored plan is not that of this grid, such as "the build"; or nothing.
std::optional<std::string> difference(const Json& plan, const Grid& grid);

/// Such as "2026-01-31T12:00:00Z".
std::string utc_now();

}  // namespace gclab::bench::study
