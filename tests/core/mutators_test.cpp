// Roots and safepoints: how mutators and pauses get along.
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

}  // namespace
}  // namespace gclab::test
