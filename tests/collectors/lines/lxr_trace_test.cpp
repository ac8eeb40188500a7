// LXR's trace, while mutators hide objects from it and counting frees memory under its feet.
#include "support/lxr_heap.hpp"

namespace gclab::test {
namespace {

TEST(LxrTrace, RunsConcurrentlyAcrossPausesAndFreesCycles) {
  LxrHeap heap{kAlwaysTracing};
  const Local list{heap.mutator(), heap.new_list(5000)};
  Local cycle{heap.mutator(), new_cycle(heap)};
  heap.collect_young();
  heap.finish_trace();
  cycle.set(Ref{});
  heap.collect_young();
  heap.mark_steps(3);
  heap.collect_young();
  EXPECT_EQ(heap.usage().used(kLargeObjects), 40_KiB);

  heap.finish_trace();
  EXPECT_EQ(heap.usage().used(kLargeObjects), 0_B);
  EXPECT_EQ(heap.journal().count("full"), 0);
  EXPECT_EQ(heap.completed_cycles(), 2);
}

TEST(LxrTrace, WhatIsHiddenBehindAYoungObjectIsStillMarkedConcurrently) {
  LxrHeap heap{kAlwaysTracing + "-XX:+LXRLazyDecrements"};
  heap.reclaim = Steps::kAny;
  Mutator& mutator = heap.mutator();
  const Local holder{mutator, heap.new_list(20'000)};
  heap.collect_young();
  const Ref young = heap.new_node(0);
  mutator.store(young, kLeft, mutator.load(holder, kLeft));
  mutator.store(holder, kLeft, young);

  heap.mark = Steps::kAny;
  for (const int round : {1, 2}) {
    heap.await([&] { return heap.journal().count("mark") == round; });
    heap.collect_young();
  }

  EXPECT_EQ(heap.journal().collections(CollectionKind{"final-mark"}).at(0).objects(), 0U);
}

TEST(LxrTrace, OneWithoutRootsEndsInTheNextPause) {
  LxrHeap heap{kAlwaysTracing};
  heap.collect_young();
  heap.collect_young();
  EXPECT_EQ(heap.journal().count("final-mark"), 1);
}

TEST(LxrTrace, WithoutConcurrencyItIsAFullCollection) {
  LxrHeap heap{kAlwaysTracing + "-XX:-LXRConcurrentTrace"};
  heap.collect_young();
  EXPECT_EQ(heap.journal().outline(), (Outline{"young", "full"}));
}

TEST(LxrTrace, KeepsWhatAMutatorHidesOrTakesOutOfAWeakReference) {
  LxrHeap heap{kAlwaysTracing};
  Mutator& mutator = heap.mutator();
  const Local list{mutator, heap.new_list(5000)};
  Local target{mutator, heap.new_list(300)};
  const Local weak{mutator, make_weak_reference(mutator, target)};
  heap.collect_young();
  heap.finish_trace();
  target.set(Ref{});
  heap.collect_young();

  // Each goes where only a young object, which is never scanned, holds it.
  const Local young{mutator, heap.new_node(0)};
  mutator.store(young, kLeft, referent(mutator, weak));
  mutator.store(young, kRight, mutator.load(list, kLeft));
  mutator.store(list, kLeft, Ref{});
  heap.finish_trace();

  EXPECT_TRUE(heap.is_list(referent(mutator, weak), 300));
  EXPECT_EQ(heap.value_of(mutator.load(young, kRight)), 1);
}

TEST(LxrTrace, FindsWhatWasOutOfItsSlotOnlyWhileTheMarkerLooked) {
  LxrHeap heap{kAlwaysTracing};
  Mutator& mutator = heap.mutator();
  const Local list{mutator, heap.new_list(300)};
  heap.collect_young();
  {
    const Local rest{mutator, mutator.load(list, kLeft)};
    mutator.store(list, kLeft, Ref{});
    heap.mark_steps(1);
    heap.await([&] { return heap.journal().count("mark") > 0; });
    mutator.store(list, kLeft, rest);
  }
  heap.finish_trace();
  EXPECT_TRUE(heap.is_list(list, 300));
}

TEST(LxrTrace, IgnoresObjectsThatWereFreedAndOverwrittenWhileTheyWaitedForIt) {
  LxrHeap heap{kAlwaysTracing};
  Mutator& mutator = heap.mutator();
  const Local holder{mutator, heap.new_node(0)};
  mutator.store(holder, kLeft, new_nodes(heap, 1000));
  heap.collect_young();
  heap.mark_steps(1);
  mutator.store(holder, kLeft, Ref{});
  heap.collect_young();
  ASSERT_EQ(heap.metric("freed_by_counts"), 1001);

  // A copy's buffer covers those lines first, and gives them back.
  mutator.store(holder, kRight, heap.new_node(1));
  heap.collect_young();
  heap.make_garbage(1_MiB);
  heap.finish_trace();
  EXPECT_EQ(heap.value_of(mutator.load(holder, kRight)), 1);
}

TEST(LxrTrace, ALongArrayThatDiesWhileItsSlicesWaitKeepsItsMemoryButNotItsElements) {
  LxrHeap heap{kAlwaysTracing};
  Mutator& mutator = heap.mutator();
  Local array{mutator, new_nodes(heap, 50'000)};
  heap.collect_young();
  heap.mark_steps(2);
  const Ref where = array.get();
  array.set(Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.metric("freed_by_counts"), 50'000);

  const Local data{mutator, mutator.allocate_array<std::uint32_t>(50'000)};
  EXPECT_NE(data.get(), where);
  const Local small{mutator, overwrite_free_lines(heap, UINT32_MAX)};
  heap.finish_trace();
  EXPECT_EQ(heap.metric("freed_by_counts"), 50'001);
}

TEST(LxrTrace, TakesNeighbouringSlotsOneByOneInEveryFormat) {
  for (const char* format : {"", "-XX:HeapBaseMinAddress=40g", "-XX:-UseCompressedOops"}) {
    LxrHeap heap{kAlwaysTracing + format};
    const Local nodes{heap.mutator(), new_nodes(heap, 3001)};
    heap.collect_young();
    heap.finish_trace();
    EXPECT_EQ(heap.metric("freed_by_traces"), 0);
    for (std::size_t index = 0; index < 3001; ++index)
      ASSERT_EQ(heap.value_of(heap.mutator().load(nodes, index)), index);
  }
}

}  // namespace
}  // namespace gclab::test
