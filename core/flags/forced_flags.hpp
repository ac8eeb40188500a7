// The flags that make rare paths common. HotSpot has most of them, in its debug builds alone.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct ForcedFlags : FlagGroup {
  ForcedFlags() : FlagGroup{"Forced paths"} {}

  Flag<bool> scavenge{this, "ScavengeALot", false, "Force young collections"};
  Flag<unsigned> scavenge_interval{this, "ScavengeALotInterval", 1, at_least(1),
                                   "One in so many allocations"};
  Flag<bool> full{this, "FullGCALot", false, "Force full collections"};
  Flag<unsigned> full_interval{this, "FullGCALotInterval", 1, at_least(1), "One in so many allocations"};

  Flag<bool> promotion{this, "PromotionFailureALot", false, "Make promotions fail"};
  Flag<unsigned> promotion_count{this, "PromotionFailureALotCount", 1000, at_least(1), "One in so many"};
  Flag<unsigned> promotion_interval{this, "PromotionFailureALotInterval", 5, at_least(1),
                                    "In one of so many young collections"};
  Flag<bool> evacuation{this, "G1EvacuationFailureALot", false, "Make copies out of regions fail"};
  Flag<unsigned> evacuation_count{this, "G1EvacuationFailureALotCount", 1000, at_least(1), "One in so many"};
  Flag<unsigned> evacuation_interval{this, "G1EvacuationFailureALotInterval", 5, at_least(1),
                                     "In one of so many young and mixed collections"};

  Flag<bool> queue{this, "ParGCWorkQueueOverflowALot", false, "Make the workers' stacks overflow in copying"};
  Flag<unsigned> queue_interval{this, "ParGCWorkQueueOverflowInterval", 1000, at_least(1),
                                "Once in so many tasks, but no more than once in 128"};
  Flag<bool> mark_stack{this, "CMSMarkStackOverflowALot", false,
                        "Make them overflow in marking, under any collector"};
  Flag<unsigned> mark_stack_interval{this, "CMSMarkStackOverflowInterval", 1000, at_least(1),
                                     "Once in so many tasks, but no more than once in 128"};

  Flag<bool> commit{this, "CommitFailureALot", false, "Refuse memory to a heap that grows"};
  Flag<unsigned> commit_interval{this, "CommitFailureALotInterval", 5, at_least(1),
                                 "One in so many requests"};

  Flag<bool> zap{this, "ZapUnusedHeapArea", false,
                 "Fill freed memory with 0xBAADBABE, and have AddressSanitizer report its use"};

  Flag<std::string> delays{this, "GCDelayWindows", "",
                           "Hold up threads at these race windows: all, or names with commas between"};
  Flag<std::uint64_t> delay_seed{this, "GCDelaySeed", 1, "Chooses which passes are held up, and how long"};
};

}  // namespace gclab
