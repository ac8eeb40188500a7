// Runs a workload as bench/java/Workloads.java does, in the three steps of core/runtime/workload.hpp.
//
// Invariant: warming up, making the shares and working out latency are outside the measured window.
#pragma once

#include <gclab/bench/run/run_result.hpp>
#include <gclab/core/runtime/workload.hpp>

namespace gclab::bench {

struct WorkloadSettings {
  double scale = 1;
  int mutators = 1;
  std::int64_t seed = 1;
  double work = 1;
};

/// The steps that are measured: all three, or only the first.
enum class WindowExtent { kAll, kRun };

constexpr std::string_view name_of(WindowExtent extent) {
  return extent == WindowExtent::kAll ? "all" : "run";
}

struct MeasurementSettings {
  int warmup = 0;  ///< Whole runs that come first, each followed by a full collection.
  WindowExtent window = WindowExtent::kAll;
  bool latency = true;
};

/// Throws ConfigError if the workload would ignore `work`, or its requests are too many to time.
RunResult run_workload(Heap& heap, const Registered<Workload>& workload, const WorkloadSettings& settings,
                       const MeasurementSettings& measuring, EventSpool* spool);

/// Takes only the first step, and calls `inspect` while the workload still holds its data.
/// Throws OutOfMemory.
void inspect_workload(Heap& heap, const Registered<Workload>& workload, const WorkloadSettings& settings,
                      FunctionRef<void(Mutator&)> inspect);

/// Gives the result its opening lines and its own keys.
void describe_workload(RunResult& result, const std::string& name, const WorkloadSettings& settings,
                       const MeasurementSettings& measuring);

/// Which workload it was, for a table and for the top level of a document.
TableLine workload_line(const std::string& name, const WorkloadSettings& settings);
void add_workload_keys(Json& document, const std::string& name, const WorkloadSettings& settings);

}  // namespace gclab::bench
