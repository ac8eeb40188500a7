// A heap under CMS that starts a cycle only when a test asks.
#pragma once

#include <gclab/collectors/hotspot/cms/cms_collector.hpp>

#include "support/concurrent_heap.hpp"

namespace gclab::test {

/// An eden of 6 MiB and an old generation of 24 MiB. Nothing ages, and occupancy starts no cycle.
inline const std::string kQuietCms =
    "-XX:+UseConcMarkSweepGC -XX:ParallelGCThreads=2 -Xms32m -Xmx32m -Xmn8m -XX:SurvivorRatio=6 "
    "-XX:MaxTenuringThreshold=0 -XX:+UseCMSInitiatingOccupancyOnly -XX:CMSInitiatingOccupancyFraction=100 "
    "-XX:CMSWaitDuration=0 -XX:CMSMaxAbortablePrecleanTime=0 -XX:+VerifyDuringGC ";
/// Makes each collection start one.
inline const std::string kCycleAfterEachPause = "-XX:CMSTriggerInterval=0 ";

inline std::string name_of_stage(const testing::TestParamInfo<cms::Stage>& info) {
  constexpr std::array kNames{"Idle", "Mark", "Preclean", "AbortablePreclean", "Sweep", "Reset"};
  return kNames.at(static_cast<std::size_t>(info.param));
}

struct Gate : StageGate<cms::Stage> {
  cms::Hooks hooks() { return {.between_steps = between_steps()}; }
};

class CmsHeap : public ConcurrentHeap {
 public:
  explicit CmsHeap(const std::string& flags, const cms::Hooks& hooks = {}, const HeapOptions& options = {})
      : ConcurrentHeap{kQuietCms + flags, options, with_factory("cms", [hooks](HeapContext& heap) {
                         return cms::make_collector(heap, hooks);
                       })} {}

  void await_cycles(std::ptrdiff_t count) {
    await([&] { return journal().count("reset") >= count; });
  }

  /// Starts a cycle under kCycleAfterEachPause, and returns once the gate holds it at that stage.
  void run_to(Gate& gate, cms::Stage stage) {
    gate.close_at(stage);
    collect_young();
    await([&] { return gate.is_holding(stage); });
  }

  Bytes old_used() { return space(SpaceRole::kOld).used(); }
  FreeBlocks free_blocks() { return usage().free_blocks().value_or(FreeBlocks{}); }
};

}  // namespace gclab::test
