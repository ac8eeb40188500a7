// What a collection is charged with: the phases between Workers::begin() and end(), and no others.
#include <gmock/gmock.h>

#include <gclab/plugin.hpp>

#include "stepper.hpp"

namespace gclab::test {
namespace {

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
