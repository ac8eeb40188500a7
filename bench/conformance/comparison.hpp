// Walks the heap and the model side by side, breadth first, so that the path to a fault is a short one.
//
// It goes in four waves, each of which knows how firmly its objects are held:
//   1. from the roots, by slots and by ephemerons whose keys have been reached;
//   2. through the soft references that are not cleared;
//   3. from what is on the queue, which it empties;
//   4. through all other references that are not cleared.
// That is enough to say which references may be cleared and which must be, provided that the model has not
// changed since the pause. It reaches no safepoint, and leaves a cycle that is under way as it finds it.
#pragma once

#include <string>
#include <vector>

#include <gclab/bench/conformance/inspector.hpp>
#include <gclab/bench/conformance/root_table.hpp>
#include <gclab/bench/conformance/witness.hpp>
#include <gclab/core/mutator/references.hpp>

namespace gclab::bench::conformance {

struct Fault {
  Mismatch mismatch;
  std::string object;  ///< Empty if the fault concerns none.
  Address address;
  std::vector<std::string> path;  ///< From a root to the object; the middle of a long one is left out.
  std::string store;              ///< What the store barrier heard of the path's last step, if that is known.
};

/// What a collector was obliged to find in its last pause.
enum class Deaths { kNone, kAll };

struct Sides {
  Mutator& mutator;
  Inspector& inspector;
  const RootTable& roots;
  ReferenceQueue& queue;
  Model& model;
  Counter& heartbeat;
};

/// Also brings the model up to date with the references that have rightly been cleared. Returns one of the
/// finalizable objects that were on the queue, if any were. Throws Fault.
Object compare(const Sides& sides, Deaths due);

}  // namespace gclab::bench::conformance
