// Runs a workload as bench/java/Workloads.java does. These three steps are the measured window:
//
//   1. Each mutator runs its share on a thread of its own.
//   2. Three times, the main thread drops a fifth of every share and asks for a full collection.
//   3. The main thread digests every share. The checksum is the wrapping sum of theirs.
#pragma once

#include <gclab/bench/run/run_result.hpp>
#include <gclab/bench/workloads/catalogue.hpp>

namespace gclab::bench {

RunResult run_workload(Heap& heap, const WorkloadEntry& workload, const WorkloadSettings& settings);

}  // namespace gclab::bench
