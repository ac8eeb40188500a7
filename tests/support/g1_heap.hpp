// A heap under G1 that starts a cycle only when a test asks.
#pragma once

#include <gclab/collectors/hotspot/g1/g1_collector.hpp>

#include "support/concurrent_heap.hpp"

namespace gclab::test {

/// 64 regions of 1 MiB, 8 of them young. Nothing ages.
inline const std::string kQuietG1 =
    "-XX:+UseG1GC -XX:ParallelGCThreads=2 -Xms64m -Xmx64m -Xmn8m -XX:MaxTenuringThreshold=0 "
    "-XX:InitiatingHeapOccupancyPercent=100 -XX:+VerifyDuringGC -XX:+UnlockExperimentalVMOptions ";

class G1Heap : public ConcurrentHeap {
 public:
  explicit G1Heap(const std::string& flags = "", const g1::Hooks& hooks = {})
      : ConcurrentHeap{kQuietG1 + flags, {}, with_factory("g1", [hooks](HeapContext& heap) {
                         return g1::make_collector(heap, hooks);
                       })} {}

  RegionUsage regions() { return usage().regions.value_or(RegionUsage{}); }

  /// So many regions of blobs of 4 KiB, in order, of which one in `period` is then kept.
  Ref new_sparse_regions(std::size_t count, std::size_t period) {
    const Local blobs{mutator(), new_blobs_of(4_KiB, 1_MiB * count / 4_KiB)};
    collect_young();
    thin(blobs, period);
    return blobs.get();
  }

  /// The old regions in each mixed collection, up to the next young one.
  std::vector<std::size_t> run_mixed_collections() {
    collect_young();
    std::vector<std::size_t> counts;
    while (true) {
      collect_young();
      const std::vector<CollectionEvent> mixed = journal().collections(hotspot::kMixed);
      if (mixed.size() == counts.size()) return counts;
      counts.push_back(mixed.back().collection_set.value_or(CollectionSetFigures{}).old_regions);
    }
  }
};

}  // namespace gclab::test
