// A collector that never moves an object. All workers mark, and then the dead runs become the holes that
// mutators allocate in. The sweep reads only the marks, and no dead object.
#include <gclab/plugin.hpp>

#include "holes.hpp"

namespace marksweep {
namespace {

struct MarkSweepFlags : FlagGroup {
  MarkSweepFlags() : FlagGroup{"The collector marksweep"} {}

  Flag<Bytes> min_hole{this, "MinHoleSize", 32_B, at_least(8), "Smaller free runs are not allocated in"};
};

class MarkSweep final : public WholeHeapCollector {
 public:
  explicit MarkSweep(HeapContext& heap)
      : all_{heap.memory.commit_initial(heap.memory.reserved())},
        live_{heap.memory},
        holes_{*heap.flags.get<MarkSweepFlags>().min_hole},
        workers_{heap} {
    holes_.add(all_);
  }

  Span allocate(const Allocation& request) override { return holes_.take(request.size, request.tlab_size); }

  HeapUsage usage() const override {
    SpaceUsage space = Space{all_}.usage(SpaceRole::kOld);
    space.top = all_.end;
    space.free_blocks = holes_.figures();
    return {{space}};
  }

 private:
  void reclaim(CollectionScope& collection) override {
    mark(collection, workers_, live_);
    collection.time_step("sweep", [this] {
      holes_.clear();
      for (Span hole = live_.next_hole(all_); !hole.empty(); hole = live_.next_hole({hole.end, all_.end}))
        holes_.add(hole);
      live_.clear(all_);
    });
    collection.event().swept = true;
  }

  Span all_;
  LiveMap live_;
  Holes holes_;
  Workers workers_;
};

}  // namespace
}  // namespace marksweep

GCLAB_PLUGIN(registry) {
  registry.add_flags<marksweep::MarkSweepFlags>();
  registry.add<marksweep::MarkSweep>("marksweep", "Marks on all workers, and allocates in the holes");
}
