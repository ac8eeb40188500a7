// Runs a workload's Java twin, and measures it from outside.
//
// The twin (bench/java/Supervisor.java) writes lines of a key and a value to one pipe. After "open" and after
// "close" it waits for a byte on another, while gclab pins its workers and reads its clocks, its counters and
// the size of its log. "requests N" is followed by N pairs of big-endian times.
//
// Invariant: the window's times are those of System.nanoTime, which also stamps the log of JDK 9 and later.
#pragma once

#include <cstdio>

#include <gclab/bench/jvm/job.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench::jvm {

struct Twin {
  std::string workload;
  WorkloadSettings settings;
  MeasurementSettings measuring;
};

/// The JVM's standard output goes to `output`. Throws ConfigError if it ends without a result.
JvmRun run_twin(const JvmJob& job, const Twin& twin, std::FILE* output);

}  // namespace gclab::bench::jvm
