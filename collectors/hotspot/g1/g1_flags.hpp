// The flags of G1.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::g1 {

struct G1Flags : FlagGroup {
  G1Flags() : FlagGroup{"G1"} {}

  Flag<Bytes> region_size{this, "G1HeapRegionSize", 0_B,
                          "A G1 region, from 1m to 32m; if not given, 1/2048 of the heap"};
  Flag<unsigned> initiating_occupancy{
      this, "InitiatingHeapOccupancyPercent", 45, between(0, 100),
      "Start a cycle when old and humongous regions pass this percentage of the heap"};
  Flag<unsigned> reserve{this, "G1ReservePercent", 10, between(0, 50),
                         "Percentage of the heap that eden leaves free for survivors"};
  Flag<unsigned> min_young{experimental(), "G1NewSizePercent", 5, between(0, 100),
                           "The smallest young generation, as a percentage of the heap"};
  Flag<unsigned> max_young{experimental(), "G1MaxNewSizePercent", 60, between(0, 100), "The largest"};

  Flag<unsigned> live_threshold{experimental(), "G1MixedGCLiveThresholdPercent", 85, between(0, 100),
                                "Mixed collections take only regions with less than this percentage live"};
  Flag<unsigned> heap_waste{this, "G1HeapWastePercent", 5, between(0, 100),
                            "Percentage of the heap that they leave as garbage, in the fullest regions"};
  Flag<unsigned> mixed_count{this, "G1MixedGCCountTarget", 8, "The most that follow one cycle, as a rule"};
  Flag<unsigned> max_old_regions{experimental(), "G1OldCSetRegionThresholdPercent", 10, between(0, 100),
                                 "The most old regions in one, as a percentage of the heap"};

  Flag<bool> eager_reclaim{experimental(), "G1EagerReclaimHumongousObjects", true,
                           "Young collections free humongous arrays that nothing refers to"};
  Flag<bool> refines{this, "G1UseConcRefinement", true,
                     "Move dirty cards to the remembered sets beside the mutators, and not only in pauses"};

 private:
  FlagScope experimental() { return {this, Dialect::kJdk8, /*needs_unlocking=*/true}; }
};

}  // namespace gclab::g1
