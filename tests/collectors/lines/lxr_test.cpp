// LXR: what counting frees, what takes a trace, and memory that is reused under the feet of either. Every
// collection here also has its counts recomputed by the verifier.
#include "support/line_heap.hpp"

namespace gclab::test {
namespace {

/// A trace starts in each pause that finds none under way.
const std::string kAlwaysTracing = "-XX:LXRWastagePercent=0 ";

/// Large, so that it is freed whole. It refers to itself.
Ref new_cycle(TestHeap& heap) {
  const Ref array = heap.mutator().allocate_references(10'000);
  heap.mutator().store(array, 0, array);
  return array;
}

/// Fills the lowest free lines with objects that survive there, and whose words all read `word`.
Ref overwrite_free_lines(TestHeap& heap, std::uint32_t word) {
  constexpr std::size_t kCount = 8000;
  Mutator& mutator = heap.mutator();
  const Local arrays{mutator, mutator.allocate_references(kCount)};
  for (std::size_t index = 0; index < kCount; ++index) {
    mutator.store(arrays, index, mutator.allocate_array<std::uint32_t>(54));
    std::ranges::fill(Mutator::elements<std::uint32_t>(mutator.load(arrays, index)), word);
  }
  heap.collect_young();
  return arrays.get();
}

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
  LxrHeap heap{"-XX:LXRSurvivorLimit=512k -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
  const Local blobs{heap.mutator(), heap.new_blobs(4_MiB)};
  const std::vector<CollectionEvent> pauses = heap.journal().collections(CollectionKind::kYoung);
  EXPECT_GE(pauses.size(), 7U);
  for (const CollectionEvent& pause : pauses) EXPECT_LE(pause.survived, 600_KiB);
}

TEST(LxrCounting, ALongLogBringsAPauseForward) {
  LxrHeap heap{"-XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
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

/// A trace is under way, and has condemned the blocks of some sparse nodes.
class LxrEvacuation : public testing::Test {
 protected:
  LxrEvacuation() {
    heap_.collect_young();
    heap_.thin(nodes_, 8);
    heap_.collect_young();
    EXPECT_GT(heap_.metric("blocks_condemned"), 10);
  }

  Ref node(std::size_t index) const { return mutator_.load(nodes_, index); }

  LxrHeap heap_{kAlwaysTracing + "-XX:ImmixDefragment=always"};
  Mutator& mutator_ = heap_.mutator();
  const Local nodes_{mutator_, new_nodes(heap_, 20'000)};
};

TEST_F(LxrEvacuation, UpdatesTheSlotsThatTheMarkerOrAPauseFound) {
  const Local promoted{mutator_, heap_.new_node(0)};
  mutator_.store(promoted, kLeft, node(800));
  const Local weak{mutator_, make_weak_reference(mutator_, node(800))};
  heap_.collect_young();
  mutator_.store(promoted, kRight, node(1600));
  const Ref before = node(800);

  heap_.finish_trace();

  EXPECT_NE(node(800), before);
  EXPECT_EQ(mutator_.load(promoted, kLeft), node(800));
  EXPECT_EQ(mutator_.load(promoted, kRight), node(1600));
  EXPECT_EQ(referent(mutator_, weak), node(800));
  EXPECT_LE(grains_of(heap_, nodes_, kBlockSize).size(), 4U);
}

TEST_F(LxrEvacuation, LeavesDataAloneThatLiesWhereARememberedSlotWas) {
  {
    const Local holders{mutator_, new_nodes(heap_, 20'000)};
    for (std::size_t index = 0; index < 20'000; ++index)
      mutator_.store(mutator_.load(holders, index), kLeft, node(800));
    heap_.collect_young();
  }
  heap_.collect_young();
  const Ref before = node(800);
  const std::uint32_t lookalike =
      detail::Internals::runtime(heap_.heap()).context.memory.format().narrow().encode(before);
  const Local data{mutator_, overwrite_free_lines(heap_, lookalike)};

  heap_.finish_trace();

  ASSERT_NE(node(800), before);
  for (std::size_t index = 0; index < mutator_.reference_count(data); ++index) {
    const std::span words = Mutator::elements<std::uint32_t>(mutator_.load(data, index));
    ASSERT_EQ(std::ranges::count(words, lookalike), std::ssize(words));
  }
}

TEST_F(LxrEvacuation, CountingFreesAMovedObjectOnceItsRootIsDropped) {
  Local root{mutator_, node(800)};
  const Ref before = root.get();
  mutator_.store(nodes_, 800, Ref{});
  heap_.finish_trace();
  ASSERT_NE(root.get(), before);
  const double freed = heap_.metric("freed_by_counts");

  root.set(Ref{});
  heap_.collect_young();

  EXPECT_EQ(heap_.metric("freed_by_counts"), freed + 1);
}

TEST_F(LxrEvacuation, AnExplicitCollectionEndsItAndTracesAfresh) {
  const Local weak{mutator_, make_weak_reference(mutator_, node(800))};
  mutator_.store(nodes_, 800, Ref{});
  heap_.collect_full();
  EXPECT_TRUE(heap_.journal().collections(CollectionKind::kFull).back().interrupted_cycle);
  EXPECT_TRUE(is_cleared(mutator_, weak));
}

/// Sparse nodes, which take two pauses to evacuate. Each refers to one that lies far away.
class LxrStepwiseEvacuation : public testing::Test {
 protected:
  static constexpr std::size_t kCount = 300'000;
  static constexpr std::size_t kPeriod = 4;

  LxrStepwiseEvacuation() {
    for (std::size_t index = 0; index < kCount; index += kPeriod)
      mutator_.store(node(index), kLeft, node(partner(index)));
  }

  void condemn() {
    heap_.collect_full();
    heap_.thin(nodes_, kPeriod);
    heap_.collect_young();
    for (std::size_t index = 0; index < kCount; index += kPeriod) before_.push_back(node(index));
  }
  /// Returns the nodes that have not moved.
  std::vector<std::size_t> take_first_step() {
    heap_.finish_trace();
    std::vector<std::size_t> waiting = unmoved();
    EXPECT_LT(waiting.size(), kCount / kPeriod - 10'000);
    return waiting;
  }
  void take_second_step() {
    const std::size_t waiting = unmoved().size();
    heap_.collect_young();
    EXPECT_LT(unmoved().size() + 5000, waiting);
    for (std::size_t index = 0; index < kCount; index += kPeriod)
      ASSERT_EQ(mutator_.load(node(index), kLeft), node(partner(index)));
  }

  static std::size_t partner(std::size_t index) { return kCount - kPeriod - index; }
  Ref node(std::size_t index) const { return mutator_.load(nodes_, index); }
  std::vector<std::size_t> unmoved() const {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < kCount; index += kPeriod) {
      if (node(index) == before_[index / kPeriod]) indices.push_back(index);
    }
    return indices;
  }

  LxrHeap heap_{kAlwaysTracing + "-XX:ImmixDefragment=always -Xms24m -Xmx24m -XX:ParallelGCThreads=2 " +
                "-XX:LXRSurvivorLimit=2m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
  Mutator& mutator_ = heap_.mutator();
  const Local nodes_{mutator_, new_nodes(heap_, kCount)};
  std::vector<Ref> before_;
};

TEST_F(LxrStepwiseEvacuation, UpdatesTheSlotsBetweenItsPartsAndThoseStoredMeanwhile) {
  condemn();
  const std::vector<std::size_t> waiting = take_first_step();
  for (const std::size_t index : waiting) mutator_.store(node(partner(index)), kRight, node(index));
  take_second_step();
  for (const std::size_t index : waiting) ASSERT_EQ(mutator_.load(node(partner(index)), kRight), node(index));
}

TEST_F(LxrStepwiseEvacuation, UpdatesTheSlotsOfWhatStayedInAnEarlierPart) {
  condemn();
  std::deque<Pin> pins;
  for (std::size_t index = 0; index < kCount; index += kPeriod * 1001)
    pins.emplace_back(mutator_, node(index));
  take_first_step();
  take_second_step();
}

// The sparser go first: the ephemerons, with their keys between them.
TEST(LxrEvacuationOfEphemerons, UpdatesAValueThatMovesInALaterPause) {
  constexpr std::size_t kCount = 48'000;
  LxrHeap heap{kAlwaysTracing + kUnverified +
               "-XX:ImmixDefragment=always -Xms6m -Xmx6m -XX:LXRSurvivorLimit=256k"};
  Mutator& mutator = heap.mutator();
  const Local values{mutator, new_nodes(heap, 4000)};
  heap.collect_full();
  const Local keys{mutator, mutator.allocate_references(kCount)};
  for (std::size_t index = 0; index < kCount; ++index) {
    const Local key{mutator, heap.new_node(0)};
    mutator.store(key, kLeft, make_ephemeron(mutator, key, mutator.load(values, index % 4000)));
    mutator.store(keys, index, key);
  }
  heap.collect_full();
  heap.thin(keys, 8);
  heap.collect_full();
  heap.thin(values, 2);
  heap.collect_young();
  heap.finish_trace();
  const Ref before = mutator.load(values, 800);

  heap.collect_young();

  EXPECT_NE(mutator.load(values, 800), before);
  for (std::size_t index = 0; index < kCount; index += 8) {
    ASSERT_EQ(ephemeron_value(mutator, mutator.load(mutator.load(keys, index), kLeft)),
              mutator.load(values, index % 4000));
  }
}

TEST(LxrEvacuationAfterLazySweep, LeavesDataAloneThatLiesWhereALargeHolderWas) {
  LxrHeap heap{kAlwaysTracing + "-XX:ImmixDefragment=always -XX:+LXRLazyDecrements"};
  heap.reclaim = Steps::kAny;
  Mutator& mutator = heap.mutator();
  const Local nodes{mutator, new_sparse_nodes(heap, 20'000, 8)};
  Local holder{mutator, mutator.allocate_references(10'000)};
  const Ref where = holder.get();
  const Ref before = mutator.load(nodes, 800);
  for (std::size_t index = 0; index < 10'000; ++index) mutator.store(holder, index, before);
  heap.collect_young();
  heap.mark = Steps::kAny;
  heap.await([&] { return heap.journal().count("mark") > 0; });
  holder.set(Ref{});
  heap.finish_trace();

  const Local data{mutator, mutator.allocate_array<std::uint32_t>(10'000)};
  ASSERT_EQ(data.get(), where);
  const std::uint32_t lookalike =
      detail::Internals::runtime(heap.heap()).context.memory.format().narrow().encode(before);
  std::ranges::fill(Mutator::elements<std::uint32_t>(data), lookalike);
  heap.collect_young();

  EXPECT_NE(mutator.load(nodes, 800), before);
  EXPECT_EQ(std::ranges::count(Mutator::elements<std::uint32_t>(data), lookalike), 10'000);
}

}  // namespace
}  // namespace gclab::test
