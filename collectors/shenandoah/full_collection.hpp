// The last resort: all workers mark the heap and slide it down, around the humongous objects. All that is
// left is old, if there is an old generation.
#pragma once

#include "parts.hpp"

namespace gclab::shenandoah {

class FullCollection {
 public:
  explicit FullCollection(Parts& parts) : parts_{parts}, starts_{parts.heap.memory} {}

  /// No cycle or marking may be under way, and the marks are clear.
  void run(CollectionScope& collection, Workers& workers) {
    Regions& regions = parts_.regions;
    parts_.eden.retire();
    parts_.promotion.retire();
    for (const Region* region : regions.select(kAnyOld)) parts_.old_slots.forget(region->space.used_span());

    RegionList touched;
    parts_.mark_compact.collect(collection, workers, starts_, [&] { return plan(touched); });

    const bool is_generational = parts_.flags.is_generational();
    for (Region* const region : touched) {
      if (!region->space.empty()) {
        regions.relabel(*region, is_generational ? kPromoted : kYoung);
        region->recorded = region->space.top();
        if (!region->is_humongous) (is_generational ? parts_.promotion : parts_.eden).go_on_in(region);
      } else if (region->traits != 0) {
        regions.release(*region);
      }
    }
    const RegionList old = regions.select(kAnyOld);
    workers.for_each_item({"record", Staff::kAll}, old.size(), 4, [&](Worker&, std::size_t index) {
      for_each_object(old[index]->space.used_span(),
                      [&](Ref object, Header) { parts_.old_slots.record(object); });
    });
    workers.end(collection);
  }

 private:
  RegionCompaction plan(RegionList& touched) const {
    RegionCompaction compaction;
    for (Region* const region : parts_.regions.select(kAnyYoung | kAnyOld)) {
      if (!region->is_humongous) continue;
      if (parts_.live.is_marked(Ref::at(region->space.bottom()))) {
        compaction.pinned.push_back(region->space.used_span());
        touched.push_back(region);
      } else {
        parts_.regions.release(*region);
      }
    }
    for (Region* const region : parts_.regions.movable()) {
      compaction.spaces.push_back(&region->space);
      touched.push_back(region);
    }
    return compaction;
  }

  Parts& parts_;
  const ObjectStarts starts_;  ///< The kernel fills it in. Nothing here reads it.
};

}  // namespace gclab::shenandoah
