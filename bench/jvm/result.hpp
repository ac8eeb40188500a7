// A JVM's run in the forms of gclab's own.
//
// Invariant: what a JVM does not tell is null, never zero.
#pragma once

#include <gclab/bench/jvm/job.hpp>
#include <gclab/core/base/warnings.hpp>

namespace gclab::bench::jvm {

/// Adds the events of its log to its totals and to the spool.
void count_events(const JvmJob& job, JvmRun& run, EventSpool* spool);

/// But for "schema" and the arrays of events. `pinning` has gclab's flags for that.
Json json_of(const JvmJob& job, const JvmRun& run, const FlagSet& pinning, const Warnings& warnings,
             const Launch& launch);
/// Those arrays. They refer to the spool.
std::vector<LongArray> jvm_event_arrays(const EventSpool& spool);
std::string table_of(const JvmJob& job, const JvmRun& run);

}  // namespace gclab::bench::jvm
