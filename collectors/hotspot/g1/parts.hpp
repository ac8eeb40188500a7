// What G1's pauses and its background thread share. That thread never runs during a pause.
#pragma once

#include "policy.hpp"
#include "region_filler.hpp"

namespace gclab::g1 {

struct Parts {
  explicit Parts(HeapContext& context) : heap{context} {}

  /// Without the snapshot log.
  Barrier barrier() const {
    Barrier barrier = regions.cards().barrier(heap.memory.reserved().end);
    barrier.targets_start = heap.memory.reserved().start;
    barrier.zones = regions.zones();
    return barrier;
  }

  HeapContext& heap;
  const G1Flags& flags = heap.flags.get<G1Flags>();
  MarkCompact mark_compact{heap.memory};
  Regions regions{heap};
  RememberedSets remembered_sets{heap.memory, regions};
  Candidates candidates{flags, regions};
  Policy policy{heap, regions, candidates};
  /// It goes on in the same region from one pause to the next.
  RegionFiller promotion{regions, [this] { return regions.take_old(); }};
  Workers workers{heap};
};

}  // namespace gclab::g1
