// The shape of what is live in a heap, from all its roots.
//
// Invariant: it is what a live dump would show. A full collection first clears the references whose targets
// are dead. Those that are left count, but the walk follows only a soft one and an ephemeron's value.
#pragma once

#include <gclab/bench/shape/levels.hpp>
#include <gclab/core/mutator/mutator.hpp>

namespace gclab::bench::shape {

/// Stops the world for the walk. It borrows two levels, and a bit for each word of the heap that is in use.
Levels live_shape(Mutator& mutator);

}  // namespace gclab::bench::shape
