// A measurement in the Trace Event format, which Perfetto opens: a track of pauses, and one for each worker.
#pragma once

#include <gclab/bench/run/event_spool.hpp>
#include <gclab/bench/run/json.hpp>

namespace gclab::bench {

/// The heap was made with HeapOptions::record_timelines. The array refers to the spool.
LongArray trace_events(const EventSpool& spool);

}  // namespace gclab::bench
