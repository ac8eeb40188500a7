// LXR's counts: what they free, in a pause or lazily, and what they leave to a trace.
#include "support/lxr_heap.hpp"

namespace gclab::test {
namespace {

TEST(LxrCounting, FreesADeadListWithoutATrace) {
  LxrHeap heap;
  Local list{heap.mutator(), heap.new_list(10'000)};
  heap.collect_young();
  list.set(Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.metric("freed_by_counts"), 10'000);
  EXPECT_EQ(heap.metric("traces"), 0);
  EXPECT_EQ(used(heap), 0_B);
}

TEST(LxrCounting, OnlyTheFirstAndTheLastValueOfASlotCount) {
  LxrHeap heap;
  Mutator& mutator = heap.mutator();
  const Local nodes{mutator, new_nodes(heap, 100)};
  const Local holder{mutator, heap.new_node(-1)};
  mutator.store(holder, kLeft, mutator.load(nodes, 0));
  heap.collect_young();
  const double increments = heap.metric("increments");

  for (std::size_t index = 1; index < 100; ++index) mutator.store(holder, kLeft, mutator.load(nodes, index));
  mutator.store(holder, kRight, holder);
  ASSERT_TRUE(mutator.compare_and_swap(holder, kRight, holder, Ref{}));
  heap.collect_young();

  EXPECT_EQ(heap.metric("logged_slots"), 2);
  EXPECT_EQ(heap.metric("increments"), increments + 1);
  EXPECT_EQ(heap.metric("decrements"), 1);
}

TEST(LxrCounting, LeavesCyclesAndStuckCountsToATrace) {
  LxrHeap heap;
  Mutator& mutator = heap.mutator();
  Local cycle{mutator, new_cycle(heap)};
  Local holders{mutator, new_nodes(heap, 3)};
  mutator.store(mutator.load(holders, 0), kLeft, heap.new_blob(16_KiB));
  for (const std::size_t index : {1, 2})
    mutator.store(mutator.load(holders, index), kLeft, mutator.load(mutator.load(holders, 0), kLeft));
  heap.collect_young();
  cycle.set(Ref{});
  holders.set(Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.metric("stuck"), 1);
  EXPECT_EQ(used(heap), 56_KiB);

  heap.collect_full();
  EXPECT_EQ(heap.metric("freed_by_traces"), 2);
  EXPECT_EQ(used(heap), 0_B);
}

TEST(LxrCounting, AnObjectDoesNotStickBecauseOtherRootsComeAndGo) {
  LxrHeap heap;
  const Local list{heap.mutator(), heap.new_list(2)};
  const Global second{heap.mutator(), heap.mutator().load(list, kLeft)};
  heap.collect_young();
  const Local another{heap.mutator(), heap.new_node(0)};
  heap.collect_young();
  EXPECT_EQ(heap.metric("stuck"), 0);
}

TEST(LxrCounting, NeverFreesWhatAReferenceOrAFinalizerAwaits) {
  LxrHeap heap;
  Mutator& mutator = heap.mutator();
  ReferenceQueue queue{heap.heap()};
  Local finalized{mutator, heap.new_node(1)};
  Local weakly_held{mutator, heap.new_node(2)};
  const Local weak{mutator, make_weak_reference(mutator, weakly_held)};
  heap.collect_young();
  queue.finalize(mutator, finalized);
  finalized.set(Ref{});
  weakly_held.set(Ref{});
  heap.collect_young();
  heap.collect_young();
  EXPECT_EQ(heap.value_of(referent(mutator, weak)), 2);
  EXPECT_FALSE(queue.poll(mutator));

  heap.collect_full();
  heap.collect_young();
  EXPECT_TRUE(is_cleared(mutator, weak));
  EXPECT_EQ(heap.value_of(queue.poll(mutator)), 1);
}

TEST(LxrCounting, KeepsAllLinesOfALongObjectAndFreesThemTogether) {
  LxrHeap heap;
  Mutator& mutator = heap.mutator();
  const Local all{mutator, mutator.allocate_references(4000)};
  for (std::size_t index = 0; index < 200; ++index) {
    mutator.store(all, index, heap.new_blob(24_B + 40_B * index));
    std::ranges::fill(Mutator::elements<std::byte>(mutator.load(all, index)), std::byte{0x55});
  }
  heap.collect_young();
  for (const std::size_t first : {0, 1}) {
    for (std::size_t index = first; index < 200; index += 2) mutator.store(all, index, Ref{});
    heap.collect_young();
    overwrite_free_lines(heap, UINT32_MAX);
  }
  heap.collect_young();
  EXPECT_EQ(used(heap), 16_KiB);
}

TEST(LxrCounting, TheSurvivorLimitBringsPausesForward) {
  LxrHeap heap{kUnverified + "-XX:LXRSurvivorLimit=512k"};
  const Local blobs{heap.mutator(), heap.new_blobs(4_MiB)};
  const std::vector<CollectionEvent> pauses = heap.journal().collections(CollectionKind::kYoung);
  EXPECT_GE(pauses.size(), 7U);
  for (const CollectionEvent& pause : pauses) EXPECT_LE(pause.survived, 600_KiB);
}

TEST(LxrCounting, ALongLogBringsAPauseForward) {
  LxrHeap heap{kUnverified};
  const Local array{heap.mutator(), heap.mutator().allocate_references(300'000)};
  heap.collect_young();
  for (std::size_t index = 0; index < 300'000; ++index) heap.mutator().store(array, index, array);
  heap.new_node(0);
  EXPECT_EQ(heap.journal().count("young"), 2);
}

TEST(LxrCountingDeathTest, TheVerifierFindsACountThatIsTooLowOrTooHigh) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto store_without_barrier = [](bool adds) {
    LxrHeap heap;
    const Local list{heap.mutator(), heap.new_list(2)};
    heap.collect_young();
    detail::Internals::runtime(heap.heap())
        .context.memory.format()
        .write(list.get(), adds ? kRight : kLeft, adds ? heap.mutator().load(list, kLeft) : Ref{});
    heap.collect_young();
  };
  EXPECT_DEATH(store_without_barrier(true), "is counted too low: it has 2 references, a count of 1");
  EXPECT_DEATH(store_without_barrier(false), "is counted too high: it has 0 references, a count of 1");
}

TEST(LxrLaziness, TheBackgroundThreadFreesWhatAPauseFoundDead) {
  LxrHeap heap{"-XX:+LXRLazyDecrements"};
  Local list{heap.mutator(), heap.new_list(10'000)};
  heap.collect_young();
  list.set(Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.metric("freed_by_counts"), 0);
  EXPECT_EQ(heap.metric("unfinished_reclaims"), 1);

  heap.reclaim = Steps::kAny;
  heap.await([&] { return used(heap) == 0_B; });
  EXPECT_EQ(heap.metric("freed_by_counts"), 10'000);
}

TEST(LxrLaziness, APauseFreesTheLargeObjectsThatItsAllocationNeedsWithoutATrace) {
  LxrHeap heap{"-XX:+LXRLazyDecrements"};
  const Local kept{heap.mutator(), heap.new_blob(3_MiB)};
  Local array{heap.mutator()};
  for (int round = 0; round < 10; ++round) array.set(heap.new_blob(5_MiB));
  EXPECT_EQ(heap.journal().count("full"), 0);
}

TEST(LxrLaziness, ABlockThatIsTakenWhileItAwaitsItsSweepStaysWithItsOwner) {
  LxrHeap heap{"-XX:+LXRLazyDecrements"};
  Mutator& mutator = heap.mutator();
  Local dying{mutator, heap.new_list(100)};
  // With so few survivors, the mutator need not leave all holes to the copies.
  heap.make_garbage(7_MiB);
  heap.collect_young();
  const Address block = align_down(dying.get().address(), kBlockSize);
  dying.set(Ref{});
  heap.collect_young();
  Local kept{mutator, heap.new_node(42)};
  for (int count = 0; align_down(kept.get().address(), kBlockSize) != block; ++count) {
    ASSERT_LT(count, 400'000);
    kept.set(heap.new_node(42));
  }

  const auto swept = heap.journal().count("reclaim");
  heap.reclaim = Steps::kAny;
  heap.await(
      [&] { return heap.metric("freed_by_counts") == 100 && heap.journal().count("reclaim") > swept; });
  const Local others{mutator, heap.new_blobs(1_MiB)};

  EXPECT_EQ(heap.value_of(kept), 42);
  heap.collect_young();
}

}  // namespace
}  // namespace gclab::test
