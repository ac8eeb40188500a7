// What a plan must learn by running an input under the reference collector: its shape, checksum and minimum
// heap. A survey is asked for as JSON, so that a cluster's node can do it without the study's file.
//
// Work lengthens a run over the same live data, so only the checksum is taken at the input's own.
#pragma once

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/study/grid.hpp>

namespace gclab::bench::study {

/// For each input, all that its survey depends on, with a hash of that as its `key`.
std::vector<Json> survey_requests(const Grid& grid, const std::vector<const Input*>& inputs);

/// The `shape`, `checksum`, `seconds` and `minimum_heap`, and a `warning` if the reference collector failed.
/// The registry has the request's plug-ins. Throws ConfigError and ProbeFault.
Json survey(const Json& request, const Registry& registry);

/// Of each request. Throws the same.
std::vector<Json> survey_here(const Grid& grid, std::vector<Json> requests);

/// Whether a survey could give other answers here than on a cluster's node. Shapes and checksums are the
/// same on any machine that has the memory; a minimum heap depends on speed and on the number of workers.
bool survey_depends_on_machine(const Grid& grid);

}  // namespace gclab::bench::study
