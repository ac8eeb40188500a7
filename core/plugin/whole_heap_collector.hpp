// The policy of a collector that has one kind of collection: collect, and if that leaves no room, collect
// again without sparing soft references.
#pragma once

#include <gclab/core/plugin/collector.hpp>

namespace gclab {

class WholeHeapCollector : public Collector {
 public:
  Span collect(Pause& pause, const Allocation& pending) final {
    if (const Span memory = reclaim_for(pause, pending); !memory.empty() || pending.size == 0_B)
      return memory;
    pause.clear_soft_references();
    return reclaim_for(pause, pending);
  }

 private:
  /// One full collection.
  virtual void reclaim(CollectionScope& collection) = 0;

  Span reclaim_for(Pause& pause, const Allocation& pending) {
    {
      CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
      reclaim(collection);
    }
    return pending.size == 0_B ? Span{} : allocate(pending);
  }
};

}  // namespace gclab
