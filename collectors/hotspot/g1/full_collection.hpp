// The last resort: all workers mark the heap and slide it down, around the humongous objects. All that is
// left is old, and nothing is remembered.
#pragma once

#include <functional>

#include "parts.hpp"

namespace gclab::g1 {

/// No cycle may be under way.
inline void compact(Parts& parts, CollectionScope& collection) {
  Regions& regions = parts.regions;
  regions.cards().set(regions.archive().space.range(), Card::kClean);
  std::vector<Region*> filled;
  parts.mark_compact.collect(collection, parts.workers, regions.starts(), [&] {
    RegionCompaction compaction{.cards = &regions.cards()};
    for (Region* const region : regions.select(std::mem_fn(&Region::is_old))) {
      regions.zones().change(region->zones(), 0, Zones::kRemembered);
      if (region->role != Role::kHumongous) continue;
      if (parts.mark_compact.live().is_marked(Ref::at(region->space.bottom()))) {
        compaction.pinned.push_back(region->space.used_span());
      } else {
        regions.release(*region);
      }
    }
    filled = regions.movable();
    for (Region* const region : filled) compaction.spaces.push_back(&region->space);
    return compaction;
  });

  parts.promotion.go_on_in(nullptr);
  for (Region* const region : filled) {
    if (!region->space.empty()) {
      regions.make_old(*region);
      parts.promotion.go_on_in(region);
    } else if (region->role != Role::kFree) {
      regions.release(*region);
    }
  }
}

}  // namespace gclab::g1
