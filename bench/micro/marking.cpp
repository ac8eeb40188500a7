// The marking kernel alone, inside a collector that does nothing else.
#include <gclab/plugin.hpp>

#include "graphs.hpp"

namespace gclab::bench {
namespace {

class MarkOnly final : public WholeHeapCollector {
 public:
  MarkOnly(HeapContext& heap, double& seconds)
      : live_{heap.memory},
        space_{heap.memory.commit_initial(heap.memory.reserved())},
        workers_{heap},
        seconds_{seconds} {}

  HeapUsage usage() const override { return {{space_.usage(SpaceRole::kOld)}}; }
  Span allocate(const Allocation& request) override { return space_.claim(request.size, request.tlab_size); }

  void reclaim(CollectionScope& collection) override {
    seconds_ = seconds_for([&] { mark(collection, workers_, live_); });
    live_.clear(space_.used_span());
  }

 private:
  LiveMap live_;
  Space space_;
  Workers workers_;
  double& seconds_;
};

void marking(benchmark::State& state, Links links) {
  double seconds = 0;
  Registry registry = builtin_collectors();
  registry.add_factory<Collector>(
      "mark-only", "", [&](HeapContext& heap) { return std::make_unique<MarkOnly>(heap, seconds); });
  Heap heap{registry, options_for(state, "-XX:GCCollector=mark-only -Xmx128m -XX:+AlwaysPreTouch")};
  Mutator mutator{heap};
  const Local graph{mutator, make_graph(mutator, links)};
  compare_with_memcpy(state, [&] {
    mutator.collect();
    return seconds;
  });
}
BENCHMARK_CAPTURE(marking, tree, Links::kTree)->Apply(with_one_and_two_workers);
BENCHMARK_CAPTURE(marking, list, Links::kList)->Apply(with_one_and_two_workers);
BENCHMARK_CAPTURE(marking, random, Links::kRandom)->Apply(with_one_and_two_workers);

}  // namespace
}  // namespace gclab::bench
