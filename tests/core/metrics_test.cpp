// What an embedder sees of a collector's metrics.
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/plugin.hpp>

namespace gclab::test {
namespace {

class Metered final : public Collector {
 public:
  explicit Metered(HeapContext& heap) : space_{heap.memory.commit_initial(heap.memory.reserved())} {
    Counter& logged = heap.metrics.counter("logged", "bytes");
    std::vector<std::jthread> threads(40);
    for (std::jthread& thread : threads) {
      thread = std::jthread{[&logged] {
        for (int turn = 0; turn < 1000; ++turn) logged.add(8);
      }};
    }
  }

  HeapUsage usage() const override { return {{space_.usage(SpaceRole::kOld)}}; }
  Span allocate(const Allocation& /*request*/) override { return {}; }
  Span collect(Pause& /*pause*/, const Allocation& /*pending*/) override { return {}; }

 private:
  Space space_;
};

TEST(Metrics, AnEmbedderReadsWhatMoreThreadsThanCacheLinesHaveAdded) {
  Registry registry = builtin_collectors();
  registry.add<Metered>("metered", "Has a counter and no memory");
  const Heap heap{registry, "-XX:GCCollector=metered -Xmx16m"};

  EXPECT_THAT(heap.metrics(), testing::ElementsAre(testing::FieldsAre("logged", "bytes", 320'000)));
}

}  // namespace
}  // namespace gclab::test
