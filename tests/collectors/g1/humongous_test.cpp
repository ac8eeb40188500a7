// Objects of more than half a region, and their eager reclaim.
#include <set>

#include <gmock/gmock.h>

#include "support/g1_heap.hpp"

namespace gclab::test {
namespace {

TEST(Humongous, StartsAboveHalfARegionAndTakesWholeOnes) {
  G1Heap heap{"-XX:G1HeapRegionSize=2m"};
  heap.new_blob(1_MiB);
  EXPECT_EQ(heap.regions().humongous, 0U);
  heap.new_blob(1_MiB + kWord);
  heap.new_blob(4_MiB + kWord);
  EXPECT_EQ(heap.regions().humongous, 4U);
}

TEST(Humongous, NeverMoves) {
  G1Heap heap;
  heap.new_blob(3_MiB);
  const Local array{heap.mutator(), heap.mutator().allocate_references(300'000)};
  const Ref before = array.get();
  heap.mutator().store(array, 299'999, heap.new_node(7));
  heap.collect_full();
  heap.collect_young();
  EXPECT_EQ(array.get(), before);
  EXPECT_EQ(heap.value_of(heap.mutator().load(array, 299'999)), 7);
  EXPECT_EQ(heap.regions().humongous, 2U);
}

TEST(Humongous, LeavesRoomForWhatTheNextPauseCopies) {
  for (const Bytes size : {1_MiB, 3_MiB, 7_MiB}) {
    G1Heap heap{kExplicitCycles + "-XX:G1HeapWastePercent=0"};
    const Local sparse{heap.mutator(), heap.new_sparse_regions(24, 2)};
    heap.collect_full();
    for (int blob = 0; blob < 200; ++blob) {
      const Local young{heap.mutator(), heap.new_list(100)};
      heap.new_blob(size);
    }
    EXPECT_FALSE(heap.journal().collections(hotspot::kMixed).empty());
    for (const auto kind : {CollectionKind::kYoung, hotspot::kMixed}) {
      for (const CollectionEvent& pause : heap.journal().collections(kind))
        EXPECT_FALSE(pause.promotion_failed);
    }
  }
}

TEST(EagerReclaim, FreesAnArrayOnceNoRootYoungOrOldObjectHoldsIt) {
  G1Heap heap{"-XX:MaxTenuringThreshold=2"};
  const Local holder{heap.mutator(), heap.new_node(0)};
  heap.mutator().store(holder, kLeft, heap.new_blob(3_MiB));
  for (int age = 0; age < 5; ++age) heap.collect_young();
  ASSERT_EQ(heap.regions().humongous, 3U);
  heap.mutator().store(holder, kLeft, Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.regions().humongous, 0U);
}

TEST(EagerReclaim, SparesFullCollectionsUnlessItIsOff) {
  for (const bool on : {true, false}) {
    G1Heap heap{on ? "" : "-XX:-G1EagerReclaimHumongousObjects -XX:InitiatingHeapOccupancyPercent=100"};
    for (int blob = 0; blob < 3; ++blob) heap.new_blob(10_MiB);
    heap.collect_young();
    EXPECT_EQ(heap.regions().humongous, on ? 0U : 30U);
  }
}

TEST(EagerReclaim, LetsTheElementsOfANewArrayDieWithIt) {
  G1Heap heap;
  const auto new_array = [&] {
    const Local array{heap.mutator(), heap.mutator().allocate_references(200'000)};
    heap.mutator().store(array, 0, array);
    heap.mutator().store(array, 199'999, heap.new_list(1000));
    return array.get();
  };
  new_array();
  const Local kept{heap.mutator(), new_array()};
  heap.collect_young();
  EXPECT_EQ(heap.last().objects(), 1001U);  // One array and its list.
  EXPECT_EQ(heap.regions().humongous, 1U);
  EXPECT_TRUE(heap.is_list(heap.mutator().load(kept, 199'999), 1000));
}

TEST(EagerReclaim, TreatsReferencesAndFinalizationAsForAnyObject) {
  G1Heap heap{"-XX:MaxTenuringThreshold=15"};
  Mutator& mutator = heap.mutator();
  ReferenceQueue queue{heap.heap()};
  const Local weak{mutator, make_weak_reference(mutator, heap.new_blob(2_MiB))};
  queue.finalize(mutator, heap.new_blob(3_MiB));
  heap.collect_young();
  EXPECT_TRUE(is_cleared(mutator, weak));
  EXPECT_EQ(heap.regions().humongous, 3U);
  EXPECT_EQ(Mutator::size(queue.poll(mutator)), 3_MiB);
  heap.collect_young();
  EXPECT_EQ(heap.regions().humongous, 0U);
}

TEST(EagerReclaim, StopsScanningTheCardsOfAPopularArray) {
  G1Heap heap{kExplicitCycles};
  Local popular{heap.mutator(), heap.new_blob(2_MiB)};
  const Local holders{heap.mutator(), heap.mutator().allocate_references(10'000)};
  heap.collect_young();
  for (std::size_t index = 0; index < 10'000; ++index) heap.mutator().store(holders, index, popular);
  const auto cards_scanned = [&] {
    heap.collect_young();
    return heap.last().collection_set.value_or(CollectionSetFigures{}).cards;
  };
  EXPECT_GT(cards_scanned(), 70U);
  cards_scanned();
  EXPECT_EQ(cards_scanned(), 0U);

  for (std::size_t index = 0; index < 10'000; ++index) heap.mutator().store(holders, index, Ref{});
  popular.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(heap.regions().humongous, 0U);
}

TEST(EagerReclaim, ResumesAfterACycleForWhatAFullCollectionLeft) {
  G1Heap heap{"-XX:InitiatingHeapOccupancyPercent=1"};
  const Local holder{heap.mutator(), heap.new_node(0)};
  heap.mutator().store(holder, kLeft, heap.new_blob(3_MiB));
  heap.collect_full();
  const std::ptrdiff_t cycles = heap.journal().count("rebuild");
  heap.collect_young();
  heap.await([&] { return heap.journal().count("rebuild") > cycles; });
  heap.mutator().store(holder, kLeft, Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.journal()
                .collections(CollectionKind::kYoung)
                .back()
                .after.regions.value_or(RegionUsage{})
                .humongous,
            0U);
}

TEST(EagerReclaim, StaysOffForAnArrayThatACycleHasMarked) {
  G1Heap heap{kExplicitCycles + "-XX:-G1EagerReclaimHumongousObjects"};
  Local array{heap.mutator(), heap.new_blob(2_MiB)};
  heap.collect_full();
  array.set(Ref{});
  heap.collect_young();
  EXPECT_EQ(heap.regions().humongous, 2U);
}

TEST(EagerReclaim, LeavesReferencesToWhatLivesAsTheyAre) {
  G1Heap heap{"-XX:MaxTenuringThreshold=1"};
  Mutator& mutator = heap.mutator();
  const Local array{mutator, heap.new_blob(2_MiB)};
  const Local old{mutator, heap.new_node(1)};
  heap.collect_full();
  // Only the first's value keeps the second's key, which is new and so condemned.
  const Local first{mutator, make_ephemeron(mutator, old, heap.new_blob(1_MiB))};
  const Local key{mutator, heap.new_node(2)};
  const Local middle{mutator, make_ephemeron(mutator, key, heap.new_blob(1_MiB))};
  const Local last{mutator, make_ephemeron(mutator, ephemeron_value(mutator, middle), old)};
  const Local weak{mutator, make_weak_reference(mutator, ephemeron_value(mutator, first))};
  const Local dead{mutator, make_weak_reference(mutator, heap.new_blob(1_MiB))};
  heap.collect_young();
  EXPECT_EQ(ephemeron_value(mutator, last), old.get());
  EXPECT_EQ(referent(mutator, weak), ephemeron_value(mutator, first));
  EXPECT_TRUE(is_cleared(mutator, dead));
  EXPECT_EQ(heap.regions().humongous, 4U);
}

TEST(EagerReclaim, KeepsWhatLeadsToAnOldObjectAboveACondemnedArray) {
  G1Heap heap{"-XX:MaxTenuringThreshold=1"};
  Mutator& mutator = heap.mutator();
  const Local array{mutator, heap.new_blob(2_MiB)};
  const Local old{mutator, heap.new_node(1)};
  heap.collect_young();
  heap.collect_young();
  const Local weak{mutator, make_weak_reference(mutator, old)};
  const Local ephemeron{mutator, make_ephemeron(mutator, array, old)};
  heap.collect_young();
  EXPECT_EQ(referent(mutator, weak), old.get());
  EXPECT_EQ(ephemeron_value(mutator, ephemeron), old.get());
}

TEST(Humongous, IsNotReadPastItsEndWhereALongerOneLay) {
  G1Heap heap{"-XX:-G1EagerReclaimHumongousObjects"};
  Mutator& mutator = heap.mutator();
  for (const std::size_t length : {200'040, 200'002}) {
    heap.collect_full();
    const Local array{mutator, mutator.allocate_references(length)};
    const Local node{mutator, heap.new_node(7)};
    for (std::size_t index = 200'000; index < length; ++index) mutator.store(array, index, node);
    if (length > 200'002) continue;
    heap.collect_young();
    EXPECT_EQ(mutator.load(array, 200'001), node.get());
  }
}

TEST(Humongous, GoesOutsideEvenATlabThatWouldHoldIt) {
  G1Heap heap{"-XX:TLABSize=4m"};
  heap.new_blob(1_MiB);
  EXPECT_EQ(heap.regions().humongous, 1U);
}

TEST(Humongous, EndsEdenEarlyWhenItLeavesOnlyTheReserve) {
  G1Heap heap;
  const Local array{heap.mutator(), heap.new_blob(54_MiB)};
  heap.make_garbage(5_MiB);
  EXPECT_EQ(heap.journal().count("young"), 1);
}

TEST(Humongous, KeepsTheHeapFromShrinkingBelowIt) {
  G1Heap heap{"-Xms8m"};
  Local low{heap.mutator(), heap.new_blob(40_MiB)};
  const Local high{heap.mutator(), heap.new_blob(1_MiB)};
  low.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(heap.usage().young_capacity() + heap.usage().old_capacity(), 41_MiB);
}

TEST(Humongous, AndSmallObjectsTakeAnyFreeRegionInACriticalSection) {
  G1Heap heap{"-XX:InitiatingHeapOccupancyPercent=1"};
  const CriticalSection critical{heap.mutator()};
  const Local small{heap.mutator(), heap.new_blobs(20_MiB)};
  const Local large{heap.mutator(), heap.new_blob(20_MiB)};
  EXPECT_THAT(heap.journal().outline(), testing::IsEmpty());
  EXPECT_GE(heap.regions().eden, 20U);
}

TEST(HumongousArray, HasItsCardsSharedAmongAllWorkersAndEachSlotFollowedOnce) {
  constexpr std::size_t kSlots = 16 << 20;
  constexpr std::size_t kStep = 512;
  TestHeap heap{
      "-XX:+UseG1GC -XX:ParallelGCThreads=2 "
      "-Xms128m -Xmx128m -Xmn16m -XX:InitiatingHeapOccupancyPercent=100 "
      "-XX:-UseDynamicNumberOfGCThreads -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
  const Local array{heap.mutator(), heap.mutator().allocate_references(kSlots)};

  // A busy machine may wake a worker too late for any one collection.
  std::set<std::size_t> scanners;
  for (int round = 0; round < 1000 && scanners.size() < 2; ++round) {
    for (std::size_t slot = 0; slot < kSlots; slot += kStep)
      heap.mutator().store(array, slot, heap.new_node(round));
    heap.collect_young();
    ASSERT_EQ(heap.last().objects(), kSlots / kStep);
    for (std::size_t worker = 0; worker < heap.last().workers.size(); ++worker) {
      // The nodes have no children, and one theft takes at most 128 slots: the rest came from its own cards.
      const WorkerFigures& figures = heap.last().workers[worker];
      if (figures.objects > 128 * figures.steals) scanners.insert(worker);
    }
  }
  EXPECT_EQ(scanners.size(), 2U);
}

}  // namespace
}  // namespace gclab::test
