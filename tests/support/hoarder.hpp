// The least of collectors, for tests of what lies around one.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::test {

/// One space, and collections that reclaim nothing.
class Hoarder : public Collector {
 public:
  explicit Hoarder(HeapContext& heap) : space_{heap.memory.commit_initial(heap.memory.reserved())} {}
  Barrier barrier() const override { return Barrier::none(); }
  HeapUsage usage() const override {
    return {{{SpaceRole::kEden, space_.range(), space_.top(), space_.range()}}};
  }
  Span allocate(const Allocation& request) override { return space_.claim(request.size); }
  Span collect(Pause& pause, const Allocation& /*pending*/) override {
    const CollectionScope collection{pause, pause.wanted(), pause.cause()};
    return {};
  }

 private:
  Space space_;
};

}  // namespace gclab::test
