// `gclab run FILE.gcr`: a recording as a workload, of which each mutator plays a copy.
//
// Invariant: the window holds the script alone, as the real program has no final collections.
#pragma once

#include <gclab/bench/recording/playback/recording.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench::recording {

struct ReplayResult {
  RunResult run;
  std::optional<std::string> warning;  ///< If the heap was collected too often for the resolution.
};

/// Throws as Player does, but for OutOfMemory.
ReplayResult run_replay(Heap& heap, const Recording& recording, const WorkloadSettings& settings,
                        const MeasurementSettings& measuring, EventSpool* spool = nullptr);

/// It stops at the snapshot with the most live bytes, whatever the work. It refers to the recording.
Registered<Workload> replay_until_peak(const Recording& recording);

/// Which recording it was, for a table and for the top level of a document.
TableLine recording_line(const Recording& recording, const WorkloadSettings& settings);
void add_recording_keys(Json& document, const Recording& recording, const WorkloadSettings& settings);

}  // namespace gclab::bench::recording
