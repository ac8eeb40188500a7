// A measurement in the Trace Event format, which Perfetto opens: a track of pauses, and one for each worker.
#pragma once

#include <gclab/bench/run/json.hpp>
#include <gclab/bench/run/window.hpp>

namespace gclab::bench {

/// The heap was made with HeapOptions::record_timelines.
Json trace_json(const Measurement& measurement);

}  // namespace gclab::bench
