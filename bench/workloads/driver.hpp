// Runs a workload as bench/java/Workloads.java does. The three steps in core/workload.hpp are the measured
// window.
#pragma once

#include <gclab/bench/run/run_result.hpp>
#include <gclab/core/workload.hpp>

namespace gclab::bench {

struct WorkloadSettings {
  double scale = 1;
  int mutators = 1;
  std::int64_t seed = 1;
};

RunResult run_workload(Heap& heap, const Registered<Workload>& workload, const WorkloadSettings& settings);

}  // namespace gclab::bench
