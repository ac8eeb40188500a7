// Never collects. In a heap that holds all that a program allocates, it shows what the program costs without
// a collector: no pause, and a barrier that remembers nothing.
#include <gclab/plugin.hpp>

namespace {

using namespace gclab;

class NoGc final : public Collector {
 public:
  explicit NoGc(HeapContext& heap) : space_{heap.memory.commit_initial(heap.memory.reserved())} {}

  Span allocate(const Allocation& request) override { return space_.claim(request.size, request.tlab_size); }
  Span collect(Pause& /*pause*/, const Allocation& /*pending*/) override { return {}; }
  HeapUsage usage() const override { return {{space_.usage(SpaceRole::kEden)}}; }

 private:
  Space space_;
};

}  // namespace

GCLAB_PLUGIN(registry) {
  registry.add<NoGc>("nogc", "Never collects",
                     {.reclaims = false, .ignores = {"ParallelGCThreads", "Workers", "Kernels"}});
}
