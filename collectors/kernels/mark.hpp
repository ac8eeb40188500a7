// The marking kernel: finds every live object of the heap, and processes references.
#pragma once

#include <gclab/collectors/kernels/live_map.hpp>
#include <gclab/core/api.hpp>
#include <gclab/core/pause.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

/// All of a collection that moves nothing, but for the sweep: it also updates the weak tables, and gives the
/// collection its workers' figures. `live` must be clear.
GCLAB_API void mark(CollectionScope& collection, Workers& workers, const LiveMap& live,
                    Staff staff = Staff::kAll);

namespace detail {
/// Leaves the weak tables to the caller, which knows where the live objects will go.
void mark_only(Pause& pause, Workers& workers, Staff staff, const LiveMap& live);
}  // namespace detail

}  // namespace gclab
