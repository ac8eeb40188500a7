// What a collection is charged with: the phases between Workers::begin() and end(), and no others.
#include <gmock/gmock.h>

#include <gclab/plugin.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// Each of its collections runs `steps`.
class Stepper final : public Collector {
 public:
  using Steps = std::function<void(Workers&, CollectionScope&)>;

  Stepper(HeapContext& heap, Steps steps) : workers_{heap}, steps_{std::move(steps)} {}

  HeapUsage usage() const override { return {{{SpaceRole::kEden}}}; }
  Span allocate(const Allocation& /*request*/) override { return {}; }
  Span collect(Pause& pause, const Allocation& /*pending*/) override {
    CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
    steps_(workers_, collection);
    return {};
  }

 private:
  Workers workers_;
  Steps steps_;
};

Registry with_stepper(const Stepper::Steps& steps) {
  Registry registry = builtin_collectors();
  registry.add_factory<Collector>("stepper", "",
                                  [=](HeapContext& heap) { return std::make_unique<Stepper>(heap, steps); });
  return registry;
}

const std::string kStepper =
    "-XX:GCCollector=stepper -Xmx8m -XX:ParallelGCThreads=8 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";

void count_objects(Workers& workers, Staff staff, std::size_t objects) {
  workers.for_each({"count", staff}, objects,
                   [](Worker& worker, std::size_t) { ++worker.figures().objects; });
}

TEST(WorkersCollection, LeavesOutThePhasesBeforeItsBeginning) {
  const Registry registry = with_stepper([](Workers& workers, CollectionScope& collection) {
    count_objects(workers, Staff::kAll, 100);
    workers.begin(collection);
    count_objects(workers, Staff::kOne, 7);
    workers.end(collection);
  });
  TestHeap heap{kStepper, registry};

  heap.mutator().collect();

  EXPECT_EQ(heap.last().objects(), 7U);
  EXPECT_EQ(heap.last().executor_seconds, 0);
}

TEST(WorkersCollection, BeginsOnceHoweverManyPartsAskForIt) {
  const Registry registry = with_stepper([](Workers& workers, CollectionScope& collection) {
    for (int part = 0; part < 2; ++part) {
      workers.begin(collection);
      count_objects(workers, Staff::kAll, 50);
    }
    workers.end(collection);
  });
  TestHeap heap{kStepper + "-XX:+UseDynamicNumberOfGCThreads", registry};
  {
    std::deque<Mutator> others;
    std::deque<BlockingRegion> asleep;
    for (int other = 0; other < 4; ++other) asleep.emplace_back(others.emplace_back(heap.heap()));
    heap.mutator().collect();
  }

  heap.mutator().collect();

  EXPECT_EQ(heap.last().objects(), 100U);
  EXPECT_EQ(heap.last().workers.size(), 5U) << "one step down from 8 towards 2";
}

}  // namespace
}  // namespace gclab::test
