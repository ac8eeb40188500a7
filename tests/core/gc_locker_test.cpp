// Critical sections: what they hold off, and what becomes of it.
#include <atomic>
#include <latch>
#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

class GcLocker : public testing::TestWithParam<std::string> {
 protected:
  TestHeap heap_{GetParam() + kSmall};
  Mutator& mutator_ = heap_.mutator();
};
INSTANTIATE_TEST_SUITE_P(Collectors, GcLocker, testing::Values(kSerial, kParallel), name_after_flags);

TEST_P(GcLocker, CostsNoPauseIfNoCollectionFallsDue) {
  { const CriticalSection section{mutator_}; }
  EXPECT_TRUE(heap_.recorder().pauses.empty());
}

TEST_P(GcLocker, HoldsACollectionOffUntilTheOutermostSectionEnds) {
  const Local node{mutator_, heap_.new_node(1)};
  const Ref pinned = node.get();
  {
    const CriticalSection outer{mutator_};
    {
      const CriticalSection inner{mutator_};
      heap_.make_garbage(8_MiB);
    }
    EXPECT_TRUE(heap_.is_in(SpaceRole::kOld, heap_.new_blob(1_MiB)));
    EXPECT_EQ(node.get(), pinned);
    EXPECT_EQ(heap_.take_outline(), Outline{});
  }
  EXPECT_EQ(heap_.take_outline(), Outline{"young GCLocker Initiated GC"});
  EXPECT_NE(node.get(), pinned);
}

TEST_P(GcLocker, FailsAnAllocationInsideASectionRatherThanWaitAndSaysWhy) {
  {
    const CriticalSection section{mutator_};
    EXPECT_THAT([&] { heap_.make_garbage(16_MiB); }, runs_out_of(Shortage::kCriticalSection));
    EXPECT_THAT([&] { heap_.new_blob(32_MiB); }, runs_out_of(Shortage::kHeap));
  }
  EXPECT_NO_THROW(heap_.make_garbage(16_MiB));
}

TEST_P(GcLocker, MakesANewSectionWaitForTheCollectionThatIsDue) {
  std::jthread latecomer;
  {
    const CriticalSection section{mutator_};
    heap_.collect_young();
    std::latch attached{2};
    latecomer = std::jthread{[&] {
      Mutator mutator{heap_.heap()};
      attached.count_down();
      const CriticalSection late{mutator};
      EXPECT_EQ(heap_.recorder().outline(), Outline{"young GCLocker Initiated GC"});
    }};
    attached.arrive_and_wait();
  }
}

class DeferredRequest : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, DeferredRequest,
                         testing::Values(kSerial, kParallel, kCms, "-XX:+UseG1GC -XX:ParallelGCThreads=2 ",
                                         kImmix, kStickyImmix, kLxr, kShenandoah),
                         name_after_flags);

TEST_P(DeferredRequest, StaysFullWhateverElseIsAskedFor) {
  TestHeap heap{GetParam() + "-Xmx16m"};
  Mutator& mutator = heap.mutator();
  Local target{mutator, heap.new_node(1)};
  const Local weak{mutator, make_weak_reference(mutator, target)};
  heap.collect_full();
  target.set(Ref{});
  heap.take_outline();
  {
    const CriticalSection section{mutator};
    heap.collect_young();
    heap.collect_full();
    heap.collect_young();
    EXPECT_FALSE(is_cleared(mutator, weak));
  }
  EXPECT_TRUE(is_cleared(mutator, weak));
  EXPECT_THAT(heap.take_outline(), testing::Contains("full System.gc()").Times(1));
}

TEST_P(DeferredRequest, StaysFullIfAnotherThreadAsked) {
  TestHeap heap{GetParam() + "-Xmx16m"};
  {
    const CriticalSection section{heap.mutator()};
    const BlockingRegion native{heap.mutator()};
    std::jthread{[&] { Mutator{heap.heap()}.collect(Collection::kFull); }}.join();
  }
  EXPECT_THAT(heap.take_outline(), testing::Contains("full System.gc()"));
}

class PauseCounter final : public EventSink {
 public:
  void on_pause(const PauseEvent& /*pause*/) override { ++count; }
  std::atomic<int> count{0};
};

TEST_P(GcLocker, ServesAnAllocationThatAlwaysFindsASectionOpen) {
  for (const int retries : {0, 5}) {
    PauseCounter pauses;
    TestHeap heap{GetParam() + kSmall + "-XX:GCLockerRetryAllocationCount=" + std::to_string(retries)};
    {
      // Only a full collection makes room for an object that is larger than eden.
      const Local garbage{heap.mutator(), heap.new_blob(3_MiB)};
      heap.collect_full();
      heap.take_outline();
    }
    heap.heap().subscribe(pauses);
    std::atomic<bool> done{false};
    const std::jthread requester{[&] {
      EXPECT_TRUE(Mutator{heap.heap()}.try_allocate_array<char>((7_MiB).count));
      done = true;
    }};
    // There is no safepoint between two sections, so the requester always finds one open.
    while (!done) {
      const CriticalSection section{heap.mutator()};
      for (const int seen = pauses.count; pauses.count == seen && !done; std::this_thread::yield()) {
        heap.mutator().poll();
      }
    }
    // It waits once, and again for each retry.
    EXPECT_THAT(heap.take_outline(), testing::Contains("young GCLocker Initiated GC").Times(retries + 1));
  }
}

}  // namespace
}  // namespace gclab::test
