// A cycle finds out how much of each old region is garbage. It moves nothing:
//
//   1. start (in a young pause)  Takes the old regions as its snapshot, and notes what the roots point to.
//   2. root-region scan          Likewise the survivors and an archive. A young pause first finishes it.
//   3. mark                      Traces from those, and from what the barrier logs as overwritten.
//   4. remark (pause)            Traces from the last of the log, and processes references.
//   5. scrub                     Turns the unmarked objects into filler, counts them, and clears the marks.
//   6. cleanup (pause)           Frees the regions with nothing live, and picks candidates among the others.
//   7. rebuild                   Scans the old generation for the candidates' remembered sets.
//
// Invariant, from 1 to 4: all that was reachable in the snapshot is marked, or reachable through unmarked
// objects from a task or the log. What has become old since counts as live, and is never scanned.
//
// No region is freed while a dead object may still point into it. A full collection may abandon the cycle
// wherever the background thread yields.
#pragma once

#include "parts.hpp"

namespace gclab::g1 {

enum class Stage : std::uint8_t { kIdle, kRootRegions, kMark, kScrub, kRebuild };

/// For tests.
struct Hooks {
  std::function<void(Stage)> between_steps;  ///< See Pacer.
  // Either of these, turned off, loses objects.
  bool pre_barrier = true;
  bool post_barrier = true;
};

class Cycle {
 public:
  explicit Cycle(Parts& parts) : parts_{parts} {}

  /// Any thread.
  Stage stage() const { return stage_; }
  /// Of the cycles started so far.
  std::uint64_t number() const { return number_; }
  /// For the barrier. Null unless it is needed.
  SnapshotLog* log() const {
    return stage_ == Stage::kRootRegions || stage_ == Stage::kMark ? &log_ : nullptr;
  }

  // In a pause.

  void start(Pause& pause);
  /// Before survivors move.
  void finish_root_regions(Pause& pause);
  /// After an evacuation, which may have freed humongous arrays.
  void forget_free_regions() {
    packets_.forget_if([](const Region& region) { return region.role == Role::kFree; });
  }
  void remark(CollectionScope& collection);
  void clean_up();
  void abandon();

  // While the mutators run. Each is one step, and true if it was the last.

  bool scan_root_regions(Workers& workers, const Pacer& pacer);
  bool mark(Workers& workers, const Pacer& pacer);
  bool scrub(Workers& workers, const Pacer& pacer);
  bool rebuild(Workers& workers, const Pacer& pacer);

 private:
  bool scan_root_regions(ConcurrentTracer& tracer, Workers& workers, FunctionRef<bool()> must_yield);
  void trace(ConcurrentTracer& tracer, FunctionRef<bool()> must_yield);
  Address scrub_a_little(Region& region, Span rest) const;

  Parts& parts_;
  Regions& regions_ = parts_.regions;
  const LiveMap& live_ = parts_.mark_compact.live();
  Marking marking_{{live_, parts_.heap.memory.format(), parts_.heap.memory.reserved(), regions_.zones()}};
  mutable SnapshotLog log_{[this](Ref object) { return live_.is_marked(object); }};
  std::atomic<Stage> stage_{Stage::kIdle};
  std::uint64_t number_ = 0;
  std::vector<Region*> snapshot_;
  std::vector<Region*> awaiting_rebuild_;  ///< Humongous.
  RegionPackets packets_;                  ///< Of the present stage.
};

}  // namespace gclab::g1
