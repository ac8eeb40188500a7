// What LXR's pauses and its background thread share. That thread never runs during a pause.
#pragma once

#include "counts.hpp"
#include "lxr_flags.hpp"
#include "remembered_slots.hpp"

namespace gclab::lxr {

struct Parts {
  HeapContext& context;
  LineHeap& heap;
  Workers& workers;  ///< Of the pauses.

  const LxrFlags& flags = context.flags.get<LxrFlags>();
  Nursery nursery{context, heap};
  Counts counts{context.memory};
  RememberedSlots remembered{context};

  // What the last pause left to do. All increments come before any decrement.
  Packets<Ref> increments{};
  Packets<Ref> decrements{};
  /// The last decrements of dead objects that the trace may yet read, until it ends.
  Packets<Ref> postponed{};

  /// The roots of the last pause. Each holds a count until the next.
  std::vector<Ref> counted_roots{};
  /// Since the last pause. They become kStuck, so that only a trace finds them dead.
  Packets<Ref> finalizable{};
  /// Old objects that the trace has to reach, since a mutator has hidden them or loaded them weakly.
  Packets<Ref> greys{};
};

}  // namespace gclab::lxr
