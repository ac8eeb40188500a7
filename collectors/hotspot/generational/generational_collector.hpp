// A collector of three parts: the young and old ones that the heap's sizes name, and the policy that decides
// when each collects.
#pragma once

#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab {

/// `Policy` has Collector's allocate() and collect(): the ladder of attempts before out-of-memory.
template <class Policy>
class GenerationalCollector final : public Collector {
 public:
  explicit GenerationalCollector(HeapContext& heap)
      : generations_{heap},
        young_{heap.registry.find<Young>(heap.sizes.young_name).make(generations_)},
        old_{heap.registry.find<Old>(heap.sizes.old_name).make(generations_)} {}

  Barrier barrier() const override { return generations_.old().barrier(); }
  HeapUsage usage() const override { return generations_.usage(); }
  std::optional<HeapUsage> sample_usage() const override { return usage(); }
  Span allocate(const Allocation& request) override { return policy_.allocate(request); }
  Span collect(Pause& pause, const Allocation& pending) override {
    const Eden::Joined eden{generations_.young().eden()};
    return policy_.collect(pause, pending);
  }

 private:
  Generations generations_;
  std::unique_ptr<Young> young_;
  std::unique_ptr<Old> old_;
  Policy policy_{generations_, *young_, *old_};
};

}  // namespace gclab
