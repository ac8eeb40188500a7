// The goals of the adaptive size policy and the size of its steps.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct AdaptiveFlags : FlagGroup {
  AdaptiveFlags() : FlagGroup{"Adaptive sizing"} {}

  static constexpr std::uint64_t kNoGoal = std::numeric_limits<std::uint64_t>::max();

  Flag<std::uint64_t> pause_goal_ms{this, "MaxGCPauseMillis", kNoGoal,
                                    "The first goal: pauses no longer than this; 200 under G1"};
  Flag<std::uint64_t> young_pause_goal_ms{this, "MaxGCMinorPauseMillis", kNoGoal,
                                          "The same for young collections alone"};
  Flag<std::uint64_t> time_ratio{
      this, "GCTimeRatio", 99, "The second goal: mutators run this many times as long as pauses; 9 under G1"};
  Flag<unsigned> initial_threshold{this, "InitialTenuringThreshold", 7, between(0, 15),
                                   "The adaptive policy's first tenuring threshold"};

  Flag<unsigned> young_increment{this, "YoungGenerationSizeIncrement", 20, between(0, 100),
                                 "Percentage by which eden grows for throughput"};
  Flag<unsigned> old_increment{this, "TenuredGenerationSizeIncrement", 20, between(0, 100),
                               "The same for the old generation's free room"};
  Flag<unsigned> young_supplement{
      this, "YoungGenerationSizeSupplement", 80, between(0, 100),
      "Percentage added to eden's steps at start; it halves every 8 young collections"};
  Flag<unsigned> old_supplement{this, "TenuredGenerationSizeSupplement", 80, between(0, 100),
                                "The same for the old generation; it halves every 2 full collections"};
  Flag<unsigned> decrement_divisor{this, "AdaptiveSizeDecrementScaleFactor", 4, at_least(1),
                                   "A step up over a step down"};
  Flag<unsigned> time_weight{this, "AdaptiveTimeWeight", 25, between(0, 100),
                             "Percentage that the latest collection has in the mean pause and cost"};
  Flag<unsigned> pause_padding{this, "PausePadding", 1, "Deviations added to the mean pause"};
  Flag<unsigned> survivor_padding{this, "SurvivorPadding", 3,
                                  "Deviations added to the mean of what survives, to size a survivor space"};
  Flag<bool> adapts_survivors{this, "UsePSAdaptiveSurvivorSizePolicy", true,
                              "Let the policy size the survivor spaces and set the tenuring threshold"};
  Flag<bool> counts_explicit{this, "UseAdaptiveSizePolicyWithSystemGC", false,
                             "Let explicit collections feed the policy"};
};

}  // namespace gclab
