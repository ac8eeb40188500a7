// The marking kernel: finds every live object of the heap, and processes references.
#pragma once

#include <gclab/collectors/kernels/live_map.hpp>
#include <gclab/core/pause.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

/// Moves nothing and leaves the weak tables to the caller, which knows where the live objects will go.
void mark(Pause& pause, Workers& workers, Staff staff, const LiveMap& live);

}  // namespace gclab
