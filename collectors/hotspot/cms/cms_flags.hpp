// The flags of CMS.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::cms {

struct CmsFlags : FlagGroup {
  CmsFlags() : FlagGroup{"CMS"} {}

  Flag<Bytes> young_per_worker{this, "CMSYoungGenPerWorker", 64_MiB,
                               "Under CMS, the young generation for each worker, before 30% is added"};
  Flag<bool> concurrent_workers{this, "CMSConcurrentMTEnabled", true,
                                "Let CMS use workers in its concurrent phases"};

  Flag<std::int64_t> initiating_occupancy{this,
                                          "CMSInitiatingOccupancyFraction",
                                          -1,
                                          {.high = 100},
                                          "Start a cycle when this percentage of the old generation is used; "
                                          "if negative, CMSTriggerRatio decides"};
  Flag<unsigned> trigger_ratio{this, "CMSTriggerRatio", 80, between(0, 100),
                               "Start a cycle when this percentage of MinHeapFreeRatio is used up"};
  Flag<bool> occupancy_only{this, "UseCMSInitiatingOccupancyOnly", false,
                            "Start no cycle on a prediction, or because the old generation grew"};
  Flag<unsigned> bootstrap_occupancy{
      this, "CMSBootstrapOccupancy", 50, between(0, 100),
      "The percentage that starts the first cycle, while there is nothing to predict from"};
  Flag<unsigned> average_weight{this, "CMSExpAvgFactor", 50, between(0, 100),
                                "Percentage that the latest sample has in CMS's predictions"};
  Flag<std::int64_t> trigger_interval_ms{
      {this, Dialect::kJdk8},
      "CMSTriggerInterval",
      -1,
      "Start a cycle this many milliseconds after the last one began; negative is off"};
  Flag<std::int64_t> wait_ms{
      this, "CMSWaitDuration", 2000,
      "Milliseconds after which the triggers are checked without a young collection; 0 is never"};

  Flag<bool> class_unloading{this, "CMSClassUnloadingEnabled", false,
                             "Under jdk7, cycles also mark and sweep the permanent generation"};
  Flag<std::int64_t> initiating_permanent_occupancy{{this, Dialect::kJdk7},
                                                    "CMSInitiatingPermOccupancyFraction",
                                                    -1,
                                                    {.high = 100},
                                                    "Then, also start a cycle when this percentage of it is "
                                                    "used; if negative, CMSTriggerPermRatio decides"};
  Flag<unsigned> permanent_trigger_ratio{{this, Dialect::kJdk7},
                                         "CMSTriggerPermRatio",
                                         80,
                                         between(0, 100),
                                         "CMSTriggerRatio for the permanent generation"};

  Flag<bool> parallel_initial_mark{this, "CMSParallelInitialMarkEnabled", true,
                                   "Run the initial mark on all workers"};
  Flag<bool> precleaning{this, "CMSPrecleaningEnabled", true, "Rescan dirty cards before the remark pause"};
  Flag<Bytes> remark_eden_threshold{this, "CMSScheduleRemarkEdenSizeThreshold", 2_MiB,
                                    "Run the abortable preclean only if eden holds more than this"};
  Flag<unsigned> remark_eden_percent{this, "CMSScheduleRemarkEdenPenetration", 50, between(0, 100),
                                     "End the abortable preclean when eden is this percentage full"};
  Flag<std::int64_t> max_abortable_preclean_ms{this, "CMSMaxAbortablePrecleanTime", 5000,
                                               "End the abortable preclean after this many milliseconds"};
  Flag<bool> scavenge_before_remark{this, "CMSScavengeBeforeRemark", false,
                                    "Open the remark pause with a young collection"};
  Flag<bool> parallel_remark{this, "CMSParallelRemarkEnabled", true, "Run the remark on all workers"};

  Flag<bool> adaptive_free_lists{this, "UseCMSAdaptiveFreeLists", true,
                                 "Keep small blocks of the sizes in demand from being coalesced or split"};
  Flag<bool> compact_at_full{this, "UseCMSCompactAtFullCollection", true,
                             "A full collection compacts; if off, only the last before out-of-memory does"};
  Flag<unsigned> sweeps_before_compaction{
      this, "CMSFullGCsBeforeCompaction", 0,
      "After a cycle, so many full collections only sweep, where that can help"};
  Flag<bool> parallel_full{this, "CMSParallelFullGC", false,
                           "Run full collections on all workers, which HotSpot cannot"};
};

}  // namespace gclab::cms
