// What Shenandoah's cycles, pauses and mutators share.
#pragma once

#include "old_slots.hpp"
#include "pacing.hpp"
#include "region_filler.hpp"
#include "tenuring.hpp"

namespace gclab::shenandoah {

struct Parts {
  HeapContext& heap;
  const ShenandoahFlags& flags = heap.flags.get<ShenandoahFlags>();
  TenuringRule tenuring{flags.is_generational() ? heap.sizes.max_tenuring_threshold : ~0U};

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

  /// Those in the old marking's log, once that is long. Nobody empties it during a young cycle.
  const SideBits<1, kWord.count> logged{heap.memory};

  /// The objects that there was no room to copy.
  Packets<Ref> kept{};
  bool forces_failures = false;

  Counter& copied = heap.metrics.counter("copied", "bytes");
  Counter& copied_by_mutators = heap.metrics.counter("copied_by_mutators", "bytes");
  Counter& evacuation_failures = heap.metrics.counter("evacuation_failures");
};

/// Frees those in which nothing is live, and takes them off the list. Returns their size.
inline Bytes release_dead(Parts& parts, RegionList& regions) {
  Bytes freed;
  std::erase_if(regions, [&](Region* region) {
    if (region->live != 0_B) return false;
    freed += region->space.capacity();
    parts.regions.release(*region);
    return true;
  });
  parts.pacing.note_progress();
  return freed;
}

}  // namespace gclab::shenandoah
