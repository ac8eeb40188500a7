// A study's plan, study.json: its cells with their commands, and all that they depend on.
#pragma once

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/study/grid.hpp>

namespace gclab::bench::study {

/// All of a plan that nothing has to run for. Its workloads and cells are the grid's, in order.
Json outline_of(const Grid& grid, const Words& command_line);

/// The inputs that the plan has no survey of, or none with a minimum heap that it needs.
std::vector<const Input*> unsurveyed_inputs(const Json& plan, const Grid& grid);

/// Adds the surveys of those inputs, and then gives each cell its heap and its arguments. Throws ConfigError.
void complete(Json& plan, const Grid& grid, std::vector<Json> surveys);

/// Such as "2026-01-31T12:00:00Z".
std::string utc_now();

}  // namespace gclab::bench::study
