// The flags of the generational collectors, beyond those that decide the heap's geometry.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct GenerationFlags : FlagGroup {
  GenerationFlags() : FlagGroup{"Generations"} {}

  Flag<unsigned> target_survivor_ratio{
      this, "TargetSurvivorRatio", 50, between(0, 100),
      "DefNew, ParNew and G1 tenure early when survivors fill this percentage of their space"};
  Flag<Bytes> pretenure_size_threshold{
      this, "PretenureSizeThreshold", 0_B,
      "Under DefNew and ParNew, allocate objects this large in the old generation; 0 is off"};
  Flag<bool> never_tenure{this, "NeverTenure", false,
                          "Under PSScavenge, promote only what overflows the survivor space"};

  Flag<std::uint64_t> young_plab_words{this, "YoungPLABSize", 4096, between(1, 1 << 30),
                                       "Words in a worker's buffer in the survivor space"};
  Flag<std::uint64_t> old_plab_words{this, "OldPLABSize", 1024, between(1, 1 << 30),
                                     "Words in a worker's buffer in the old generation"};
  Flag<bool> resize_plab{this, "ResizePLAB", true,
                         "Buffers grow with use from 8 workers up, and ParNew's follow what survived lately"};
  Flag<unsigned> cards_per_stride_chunk{this, "ParGCCardsPerStrideChunk", 256, at_least(1),
                                        "Cards that a ParNew worker claims at a time"};

  Flag<unsigned> promoted_padding{this, "PromotedPadding", 3,
                                  "Deviations added to the mean promotion to predict the next"};
  Flag<unsigned> average_weight{this, "AdaptiveSizePolicyWeight", 10, between(0, 100),
                                "Percentage that the latest promotion has in the mean"};

  Flag<bool> scavenge_before_full_gc{this, "ScavengeBeforeFullGC", true,
                                     "Under PSScavenge, try a young collection before a full one"};
  Flag<unsigned> dead_ratio{
      this, "MarkSweepDeadRatio", 5, between(0, 100),
      "Percentage of the old generation that may stay dead to save moving; 1 under ParallelCompact"};
  Flag<unsigned> always_compact_count{
      this, "MarkSweepAlwaysCompactCount", 4, at_least(1),
      "Tenured and PSMarkSweep leave nothing dead once in this many collections"};
  Flag<Bytes> min_heap_delta{this, "MinHeapDeltaBytes", 170392_B,
                             "The least by which the old generation changes size"};

  Flag<bool> moves_boundary{this, "UseAdaptiveGCBoundary", false,
                            "Under PSScavenge, let the generations take room from each other"};

  Flag<bool> limits_overhead{
      this, "UseGCOverheadLimit", true,
      "Under CMS or adaptive PSScavenge, fail an allocation when collecting gets nowhere"};
  Flag<unsigned> time_limit{this, "GCTimeLimit", 98, between(0, 100),
                            "The overhead limit: collections take over this percentage of the time"};
  Flag<unsigned> free_limit{this, "GCHeapFreeLimit", 2, between(0, 100),
                            "and leave under this percentage of eden and of the old generation free"};

  Flag<Bytes> min_permanent_expansion{{this, Dialect::kJdk7},
                                      "MinPermHeapExpansion",
                                      320_KiB,
                                      "The least by which the permanent generation grows"};
  Flag<Bytes> max_permanent_expansion{{this, Dialect::kJdk7},
                                      "MaxPermHeapExpansion",
                                      5312_KiB,
                                      "Over Tenured, the most by which it grows without a full collection"};
};

}  // namespace gclab
