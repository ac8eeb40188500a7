// When the old regions are marked, and what follows from that. A young cycle starts their marking and hands
// it all that the roots and the young objects refer to, so young cycles may come and go while it runs.
//
// Invariant: no old object moves while it runs. Afterwards only live objects have their slots recorded.
#pragma once

#include "collection_set.hpp"

namespace gclab::shenandoah {

class OldGeneration {
 public:
  OldGeneration(Parts& parts, CollectionSet& collection_set)
      : parts_{parts}, collection_set_{collection_set} {}

  /// It has grown by half, or by a third of the room that was left.
  bool is_due() const {
    const Regions::Census census = parts_.regions.census();
    if (parts_.old.is_on() || collection_set_.has_candidates() || census.old == 0_B) return false;
    const Bytes room = census.committed - std::min(live_, census.committed);
    const Bytes growth = std::min(std::max(live_ / 2, census.committed / 4), room / 3);
    return parts_.flags.is_aggressive() || census.old > std::max(live_ + growth, settled_ + growth / 4);
  }
  /// Whether all that is reachable in the snapshot is marked.
  bool has_marks() const { return has_marks_; }

  /// Before its marking starts.
  void take_snapshot() {
    collection_set_.forget_candidates();
    parts_.promotion.retire();
    has_marks_ = false;
    snapshot_ = parts_.regions.select(kAnyOld);
    packets_ = RegionPackets{snapshot_};
    parts_.old.cover(spans_of(snapshot_));
  }
  bool clear_marks(const CycleStep& step) {
    return step.advance(packets_, "reset", [this](Worker&, Region& region, Span rest) {
      if (region.traits == kOldSnapshot) parts_.live.clear(rest);
      parts_.regions.relabel(region, kOldSnapshot);
      return rest.end;
    });
  }

  // After it.

  void begin_sweep() {
    for (Region* const region : snapshot_) region->live = 0_B;
    packets_ = RegionPackets{snapshot_};
  }
  bool sweep(const CycleStep& step) {
    return step.advance(packets_, "sweep", [this](Worker&, Region& region, Span rest) {
      const Span some = RegionPackets::little_of(rest);
      parts_.logged.fill(some, 0);
      region.live += parts_.live.live_bytes(some);
      for (Span hole = parts_.live.next_hole(some); !hole.empty();
           hole = parts_.live.next_hole({hole.end, some.end}))
        parts_.old_slots.forget(hole);
      return some.end;
    });
  }
  void end_sweep(bool is_urgent) {
    release_dead(parts_, snapshot_);
    collection_set_.nominate(snapshot_, is_urgent || parts_.flags.is_aggressive());
    live_ = 0_B;
    for (const Region* region : snapshot_) live_ += region->live;
    has_marks_ = true;
    note_settled();
  }
  /// Growth counts from here.
  void note_settled() { settled_ = parts_.regions.census().old; }

  /// For a full collection, which needs the maps clear.
  void abandon() {
    const bool was_on = parts_.old.is_on();
    if (was_on) parts_.old.abandon();
    collection_set_.forget_candidates();
    has_marks_ = false;
    for (const Region* region : parts_.regions.select(kOldSnapshot)) {
      parts_.live.clear(region->space.used_span());
      if (!was_on) continue;
      parts_.revived.clear(region->space.used_span());
      parts_.logged.fill(region->space.used_span(), 0);
    }
  }
  void note_compacted() {
    note_settled();
    live_ = settled_;
  }

 private:
  Parts& parts_;
  CollectionSet& collection_set_;
  RegionList snapshot_;
  RegionPackets packets_;
  bool has_marks_ = false;
  Bytes live_;     ///< At the last count.
  Bytes settled_;  ///< Its size after the last collection.
};

}  // namespace gclab::shenandoah
