#include "foreground.hpp"

#include "phases.hpp"

namespace gclab::cms {

Foreground::Foreground(Cycle& cycle, std::function<bool()> young_collection_will_fail)
    : cycle_{cycle},
      young_collection_will_fail_{std::move(young_collection_will_fail)},
      staff_{*cycle.flags.parallel_full ? Staff::kAll : Staff::kOne},
      compaction_{cycle.generations, staff_} {}

bool Foreground::should_compact(Cause cause) const {
  if (cause == hotspot::kPermanentFull && !cycle_.unloads) return true;  // A sweep would not touch it.
  return *cycle_.flags.compact_at_full &&
         (cycle_.full_collections_since_cycle >= *cycle_.flags.sweeps_before_compaction ||
          cause == Cause::kExplicit || young_collection_will_fail_());
}

void Foreground::collect(CollectionScope& collection, DeadWood dead_wood) {
  CollectionEvent& event = collection.event();
  event.interrupted_cycle = cycle_.stage != Stage::kIdle && cycle_.stage != Stage::kReset;
  const bool sweeps = dead_wood == DeadWood::kAllowed && !should_compact(collection.cause());
  event.swept = sweeps;
  Workers& workers = cycle_.generations.workers();
  workers.begin(collection);
  abandon(cycle_, workers, staff_);

  if (sweeps) {
    remark(cycle_, collection, staff_);
    sweep_in_pause(cycle_, workers, staff_);
    reset(cycle_, workers, staff_, [] { return false; });
    workers.end(collection);
  } else {
    // Compaction leaves one free block, above the top.
    for (FreeListSpace* space : {&cycle_.space, &cycle_.permanent}) {
      space->lists().clear();
      space->forget_growth();
    }
    compaction_.collect(collection, DeadWood::kNone);
    cycle_.young_roots.note_compaction();
  }
  cycle_.requests.note_begun();
  cycle_.requests.note_finished();
  ++cycle_.full_collections_since_cycle;
}

}  // namespace gclab::cms
