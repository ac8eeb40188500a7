// What Shenandoah's cycles, pauses and mutators share.
#pragma once

#include "old_slots.hpp"
#include "pacing.hpp"
#include "region_filler.hpp"

namespace gclab::shenandoah {

struct Parts {
  /// Whether a survivor that has seen so many cycles becomes old.
  bool promotes(unsigned age) const { return age >= tenuring_threshold; }

  HeapContext& heap;
  const ShenandoahFlags& flags = heap.flags.get<ShenandoahFlags>();
  const unsigned tenuring_threshold = flags.is_generational() ? heap.sizes.max_tenuring_threshold : ~0U;

  Regions regions{heap};
  RegionFiller eden{regions, Purpose::kMutator};
  RegionFiller survivors{regions, Purpose::kSurvivors};
  RegionFiller promotion{regions, Purpose::kPromotion};
  OldSlots old_slots{heap.memory};
  Pacing pacing{heap, regions};

  MarkCompact mark_compact{heap.memory};
  const LiveMap& live = mark_compact.live();
  const LiveMap revived{heap.memory};
  SnapshotMarking young{heap.memory, {live, revived}, regions.map(), kYoung};
  SnapshotMarking old{heap.memory, {live, revived}, regions.map(), kOldSnapshot};

  /// The objects that there was no room to copy.
  Packets<Ref> kept{};
  bool forces_failures = false;

  Counter& copied = heap.metrics.counter("copied", "bytes");
  Counter& copied_by_mutators = heap.metrics.counter("copied_by_mutators", "bytes");
  Counter& evacuation_failures = heap.metrics.counter("evacuation_failures");
};

/// Frees those in which nothing is live, and takes them off the list.
inline void release_dead(Parts& parts, RegionList& regions) {
  std::erase_if(regions, [&](Region* region) {
    const bool is_dead = region->live == 0_B;
    if (is_dead) parts.regions.release(*region);
    return is_dead;
  });
  parts.pacing.note_progress();
}

}  // namespace gclab::shenandoah
