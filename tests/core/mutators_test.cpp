// Roots, safepoints and the GC locker: how mutators and pauses get along.
#include <array>
#include <atomic>
#include <latch>
#include <memory>
#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

TEST(Roots, ALocalFollowsItsObjectUntilItsScopeEnds) {
  TestHeap heap{kSerial + kSmall};
  {
    const Local local{heap.mutator(), heap.new_node(1)};
    const Ref before = local.get();
    heap.collect_young();
    EXPECT_NE(local.get(), before);
    EXPECT_EQ(heap.value_of(local), 1);
  }
  heap.collect_full();
  EXPECT_EQ(heap.last().objects(), 0U);
}

TEST(Roots, GlobalsKeepTheirObjectsAsAVectorMovesThem) {
  TestHeap heap{kParallel + kSmall};
  std::vector<Global> globals;
  for (int index = 0; index < 100; ++index)
    globals.insert(globals.begin(), {heap.mutator(), heap.new_node(index)});

  heap.collect_young();

  for (int index = 0; index < 100; ++index) EXPECT_EQ(heap.value_of(globals[index].get()), 99 - index);
}

TEST(Roots, GlobalsMayEndInAnyOrder) {
  TestHeap heap{kParallel + kSmall};
  std::vector<std::unique_ptr<Global>> globals(3000);
  for (int index = 0; index < 3000; ++index)
    globals[index] = std::make_unique<Global>(heap.mutator(), heap.new_node(index));
  for (int index = 0; index < 3000; index += 2) globals[index].reset();

  heap.collect_full();

  EXPECT_EQ(heap.last().objects(), 1500U);
  for (int index = 1; index < 3000; index += 2) ASSERT_EQ(heap.value_of(*globals[index]), index);
}

TEST(Roots, ASourceIsAskedAfreshInEachCollection) {
  TestHeap heap{kParallel + kSmall};
  std::vector<Ref> stack(1);
  {
    const RootSource source{heap.heap(), [&](RootSource::Visitor visit) { visit(stack); }};
    for (int value = 1; value <= 2000; ++value) {
      stack.push_back(heap.new_node(value));
      if (value % 500 == 0) heap.collect_full();
    }
    EXPECT_FALSE(stack[0]);
    for (int value = 1; value <= 2000; ++value) ASSERT_EQ(heap.value_of(stack[value]), value);
  }
  heap.collect_full();
  EXPECT_EQ(heap.last().objects(), 0U);
}

TEST(Heaps, TwoCollectAtOnceEachByItsOwnFlags) {
  std::latch both_exist{2};
  const auto churn = [&](const std::string& flags, std::size_t workers) {
    TestHeap heap{flags + kSmall};
    const Local list{heap.mutator(), heap.new_list(5000)};
    both_exist.arrive_and_wait();
    for (int round = 0; round < 20; ++round) heap.collect_young();
    EXPECT_TRUE(heap.is_list(list, 5000));
    EXPECT_EQ(heap.recorder().collections.size(), 20U);
    EXPECT_EQ(heap.last().workers.size(), workers);
  };
  const std::jthread other{churn, kParNew + "-XX:-UseCompressedOops ", 3};
  churn(kParallel, 2);
}

TEST(Safepoints, StopMutatorsThatOnlyPollAndPassThoseThatAreBlocked) {
  constexpr int kMutators = 12;
  TestHeap heap{kParallel + kSmall};
  std::latch ready{kMutators};
  std::atomic<bool> done{false};
  std::vector<std::jthread> threads(kMutators);
  for (int number = 0; number < kMutators; ++number) {
    threads[number] = std::jthread{[&, number] {
      Mutator mutator{heap.heap()};
      const Local node{mutator, heap.new_node(mutator, number)};
      const Ref before = node.get();
      ready.count_down();
      if (number % 2 == 0) {
        const BlockingRegion waiting{mutator};
        done.wait(false);
      }
      for (; !done; std::this_thread::yield()) mutator.poll();
      EXPECT_NE(node.get(), before);
      EXPECT_EQ(heap.value_of(node), number);
    }};
  }
  ready.wait();

  for (int round = 0; round < 10; ++round) heap.collect_full();

  EXPECT_EQ(heap.last().objects(), std::uint64_t{kMutators});
  done = true;
  done.notify_all();
}

TEST(Safepoints, LetMutatorsAndGlobalsComeAndGoBetweenPauses) {
  TestHeap heap{kParNew + kSmall};
  Global shared{heap.mutator(), heap.mutator().allocate_references(200)};
  {
    const BlockingRegion waiting{heap.mutator()};
    std::array<std::jthread, 4> threads;
    for (int first = 0; first < 4; ++first) {
      threads[first] = std::jthread{[&, first] {
        for (int slot = first; slot < 200; slot += 4) {
          const Global without_mutator{heap.heap()};
          Mutator mutator{heap.heap()};
          mutator.store(shared, slot, heap.new_node(mutator, slot));
          if (slot % 3 == 0) mutator.collect(Collection::kYoung);
        }
      }};
    }
  }
  for (int slot = 0; slot < 200; ++slot) ASSERT_EQ(heap.value_of(heap.mutator().load(shared, slot)), slot);
}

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

TEST_P(GcLocker, FailsAnAllocationInsideASectionRatherThanWait) {
  {
    const CriticalSection section{mutator_};
    EXPECT_THROW(heap_.make_garbage(16_MiB), OutOfMemory);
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

class PauseCounter final : public EventSink {
 public:
  void on_pause(const PauseEvent& /*pause*/) override { ++count; }
  std::atomic<int> count{0};
};

TEST_P(GcLocker, GivesUpOnARequestThatHasWaitedTooOften) {
  for (const std::size_t retries : {0, 5}) {
    PauseCounter pauses;
    TestHeap heap{GetParam() + kSmall + "-XX:GCLockerRetryAllocationCount=" + std::to_string(retries)};
    heap.heap().subscribe(pauses);
    std::atomic<bool> refused{false};
    const std::jthread requester{[&] {
      Mutator mutator{heap.heap()};
      refused = !mutator.try_allocate_array<char>((32_MiB).count);
    }};
    // There is no safepoint between two sections, so the requester always finds one open.
    while (!refused) {
      const CriticalSection section{heap.mutator()};
      for (const int seen = pauses.count; pauses.count == seen && !refused; std::this_thread::yield()) {
        heap.mutator().poll();
      }
    }
    // It waits once, and again for each retry. The collection that it gave up on runs too.
    EXPECT_EQ(heap.take_outline(), Outline(retries + 2, "young GCLocker Initiated GC"));
  }
}

}  // namespace
}  // namespace gclab::test
