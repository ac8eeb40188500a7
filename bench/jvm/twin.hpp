// Runs a workload's Java twin, and measures it from outside.
//
// The twin (bench/java/Supervisor.java) writes lines of a key and a value to one pipe. After "open" and after
// "close" it waits for a byte on another, while gclab pins its workers and reads its clocks, its counters and
// the size of its log. "requests N" is followed by N pairs of big-endian times.
//
// Invariant: the window's times are those of System.nanoTime, which also stamps the log of JDK 9 and later.
#pragma once

#include <cstdio>

#include <gclab/bench/jvm/logs/gc_log.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench::jvm {

struct TwinJob {
  Jdk jdk;
  Options options;
  Settings settings;
  std::string workload;
  WorkloadSettings workload_settings;
  MeasurementSettings measuring;
  std::vector<unsigned> worker_cpus{};  ///< By worker; empty if they are not to be pinned.
};

struct TwinRun {
  RunResult result;                            ///< Its totals have no events yet.
  GcLog log;                                   ///< Those of the window, with times from its opening.
  std::optional<double> window_start_seconds;  ///< On the clock of the log.
  std::vector<std::string> command;
  bool is_pinned = false;
  bool knows_gc_cpu = false;
  Bytes in_large_pages;
  std::string compressed_references;  ///< Their mode, in the JVM's words, if it tells.
};

/// The JVM's standard output goes to `output`. Throws ConfigError if it ends without a result.
TwinRun run_twin(const TwinJob& job, std::FILE* output);

}  // namespace gclab::bench::jvm
