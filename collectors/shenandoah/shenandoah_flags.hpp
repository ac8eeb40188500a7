// The flags of Shenandoah.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::shenandoah {

struct ShenandoahFlags : FlagGroup {
  ShenandoahFlags() : FlagGroup{"Shenandoah"} {}

  bool is_generational() const { return *mode == "generational"; }
  bool is_passive() const { return *mode == "passive"; }
  bool is_aggressive() const { return *heuristics == "aggressive"; }

  Flag<std::string> mode{this, "ShenandoahGCMode", "generational",
                         one_of({"generational", "satb", "passive"}),
                         "satb has one generation; passive has one too, and runs its cycles in pauses"};
  Flag<std::string> heuristics{this, "ShenandoahGCHeuristics", "adaptive", one_of({"adaptive", "aggressive"}),
                               "aggressive runs cycles back to back, and moves all that it can"};
  Flag<Bytes> region_size{this, "ShenandoahRegionSize", 0_B,
                          "A power of two from 256k to 32m; if not given, about 1/2048 of the heap"};
  Flag<unsigned> garbage{this, "ShenandoahGarbageThreshold", 25, between(0, 100),
                         "Evacuate a young region that has this percentage of garbage"};
  Flag<unsigned> old_garbage{this, "ShenandoahOldGarbageThreshold", 25, between(0, 100),
                             "The same for an old one"};
  Flag<unsigned> immediate{this, "ShenandoahImmediateThreshold", 70, between(0, 100),
                           "Evacuate nothing if wholly dead regions had over this percentage of the garbage"};
  Flag<unsigned> reserve{this, "ShenandoahEvacReserve", 5, between(0, 50),
                         "Percentage of the heap that mutators leave free, to copy into"};
  Flag<unsigned> min_free{this, "ShenandoahMinFreeThreshold", 10, between(0, 100),
                          "Start a cycle when less than this percentage of the heap is free, at the latest"};
  Flag<unsigned> initial_free{this, "ShenandoahInitFreeThreshold", 70, between(0, 100),
                              "The same for the first cycle, whose length is not known"};
  Flag<bool> pacing{this, "ShenandoahPacing", true, "Slow down mutators that would outrun a cycle"};
  Flag<unsigned> longest_delay{this, "ShenandoahPacingMaxDelay", 10, "By at most so many ms at a time"};
  Flag<unsigned> longest_stall{
      this, "ShenandoahMaxStall", 2000,
      "After a mutator has waited so many ms for memory, finish the cycle in a pause"};
};

}  // namespace gclab::shenandoah
