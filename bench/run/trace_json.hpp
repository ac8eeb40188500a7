// A measurement in the Trace Event format, which Perfetto opens. Pauses, each worker, concurrent phases,
// stalls and each metric have tracks.
#pragma once

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/run/event_spool.hpp>
#include <gclab/core/events/metrics.hpp>

namespace gclab::bench {

/// The heap was made with HeapOptions::record_timelines. The array refers to both arguments.
LongArray trace_events(const EventSpool& spool, const std::vector<Metric>& metrics, bool is_prediction);

}  // namespace gclab::bench
