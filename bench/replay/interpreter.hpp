// Runs a scenario on a heap, through the public API alone.
#pragma once

#include <gclab/bench/replay/scenario.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench::replay {

/// For HeapOptions. Scenarios that open with the same permanent statements can share an archive.
std::string archive_identity(const Scenario& scenario);

/// The first allocation that fails ends it. Throws ConfigError if a statement meets the wrong kind of object.
RunResult run_scenario(Heap& heap, const Scenario& scenario, EventSpool* spool = nullptr);

}  // namespace gclab::bench::replay
