// Blocks, lines and large objects under every collector that has them: allocation, defragmentation, pins, and
// memory.
#include <fmt/format.h>

#include "support/line_heap.hpp"
#include "support/memory.hpp"

namespace gclab::test {
namespace {

class Lines : public testing::TestWithParam<std::string> {
 protected:
  static Span reserved(TestHeap& heap) {
    return detail::Internals::runtime(heap.heap()).context.memory.reserved();
  }
};
INSTANTIATE_TEST_SUITE_P(Collectors, Lines, every_line_collector(), name_after_flags);

TEST_P(Lines, NoObjectCrossesABlockAndALargeOneHasPagesOfItsOwn) {
  TestHeap heap{GetParam() + kLineHeap};
  for (Bytes size = 16_B; size <= 8_KiB; size += 56_B) {
    const Address start = heap.new_blob(size).address();
    ASSERT_EQ(align_down(start, kBlockSize), align_down(start + size - kWord, kBlockSize));
  }
  EXPECT_EQ(heap.usage().used(kLargeObjects), 0_B);

  const Local large{heap.mutator(), heap.new_blob(8_KiB + kWord)};
  const Ref where = large.get();
  heap.new_blob(100_KiB);
  EXPECT_EQ(heap.usage().used(kLargeObjects), 112_KiB);
  heap.collect_young();
  EXPECT_EQ(heap.usage().used(kLargeObjects), 12_KiB);
  EXPECT_EQ(large.get(), where);
}

TEST_P(Lines, ALargeObjectNeedsFreeBlocksButNotAdjacentOnes) {
  TestHeap heap{GetParam() + kLineHeap + "-XX:ImmixDefragment=never"};
  const Local blobs{heap.mutator(), heap.new_blobs(12_MiB)};
  heap.collect_full();
  for (std::size_t index = 0; index < 12_MiB / 1_KiB; ++index) {
    if (index % 256 != 0) heap.mutator().store(blobs, index, Ref{});
  }
  EXPECT_TRUE(heap.new_blob(12_MiB));
}

TEST_P(Lines, TheHolesOfDeadLargeObjectsJoin) {
  TestHeap heap{GetParam() + kLineHeap};
  for (int round = 0; round < 3; ++round) {
    const Local kept{heap.mutator(), heap.mutator().allocate_references(14)};
    for (std::size_t index = 0; index < 14; ++index) heap.mutator().store(kept, index, heap.new_blob(1_MiB));
    for (const std::size_t first : {0, 1}) {
      for (std::size_t index = first; index < 14; index += 2) heap.mutator().store(kept, index, Ref{});
      heap.collect_full();
    }
    EXPECT_TRUE(heap.new_blob(15_MiB));
  }
}

TEST_P(Lines, AFullCollectionEvacuatesSparseBlocksUnlessToldNever) {
  for (const std::string when : {"auto", "always", "never"}) {
    TestHeap heap{fmt::format("{}{}{}-XX:ImmixDefragment={}", GetParam(), kLineHeap, kUnverified, when)};
    const Local nodes{heap.mutator(), new_sparse_nodes(heap, 200'000, 8)};
    heap.collect_full();
    const std::size_t blocks = grains_of(heap, nodes, kBlockSize).size();
    EXPECT_TRUE(when == "never" ? blocks > 140 : blocks < 40) << when << ' ' << blocks;
    EXPECT_EQ(heap.metric("evacuated") > 0, when != "never");
  }
}

TEST_P(Lines, ARequestIsOneFullCollectionThatCountsEachLiveObjectOnce) {
  TestHeap heap{GetParam() + kUnverified + "-Xms8m -Xmx8m -XX:ImmixDefragment=always"};
  const Local nodes{heap.mutator(), new_nodes(heap, 200'000)};
  for (const std::size_t period : {1, 8, 8}) {
    heap.thin(nodes, period);
    const Local young{heap.mutator(), heap.new_list(99)};
    heap.take_outline();
    heap.collect_full();
    EXPECT_EQ(heap.last().objects(), 100 + 200'000 / period);
    EXPECT_EQ(heap.take_outline(), Outline{"full System.gc()"});
  }
}

TEST_P(Lines, AutoLeavesAHeapAloneThatIsHardlyFragmented) {
  for (const std::string when : {"auto", "always"}) {
    TestHeap heap{fmt::format("{}{}-XX:ImmixDefragment={}", GetParam(), kLineHeap, when)};
    const Local nodes{heap.mutator(), new_sparse_nodes(heap, 20'000, 8)};
    heap.collect_full();
    EXPECT_EQ(heap.metric("evacuated") > 0, when == "always");
  }
}

/// How many of 24 bytes stay live, if one in four does.
std::int64_t nodes_until_full(TestHeap& heap) {
  Local list{heap.mutator()};
  std::int64_t length = 0;
  while (const Ref node = heap.mutator().try_allocate(heap.node_type())) {
    if (++length % 4 != 0) continue;
    heap.mutator().store(node, kLeft, list);
    list.set(node);
  }
  return length / 4;
}

TEST_P(Lines, ScatteredSurvivorsFillNearlyAllOfTheHeap) {
  TestHeap heap{GetParam() + "-Xms4m -Xmx4m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
  EXPECT_GT(heap.node_type().size() * nodes_until_full(heap), 4_MiB * 85 / 100);
}

TEST_P(Lines, WithoutDefragmentationAFullHeapRunsOutOfMemoryAndRecovers) {
  TestHeap heap{GetParam() +
                "-Xms4m -Xmx4m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC -XX:ImmixDefragment=never"};
  EXPECT_GT(nodes_until_full(heap), 0);
  EXPECT_EQ(heap.metric("defragmentations"), 0);
  EXPECT_TRUE(heap.new_blob(3_MiB));
}

TEST_P(Lines, WorkersThatRaceForAnObjectAgreeOnOneVersionThoughSomeCopiesFail) {
  constexpr std::size_t kShared = 3000;
  TestHeap heap{GetParam() + kLineHeap +
                "-XX:ParallelGCThreads=4 -XX:ImmixDefragment=always -XX:GCDelayWindows=forwarding "
                "-XX:+G1EvacuationFailureALot -XX:G1EvacuationFailureALotCount=40 "
                "-XX:G1EvacuationFailureALotInterval=1"};
  Mutator& mutator = heap.mutator();
  const Local holders{mutator, mutator.allocate_references(4)};
  mutator.store(holders, 0, new_nodes(heap, kShared));
  for (std::size_t copy = 1; copy < 4; ++copy) {
    mutator.store(holders, copy, mutator.allocate_references(kShared));
    mutator.copy_references(mutator.load(holders, 0), 0, mutator.load(holders, copy), 0, kShared);
  }
  for (int round = 0; round < 3; ++round) {
    heap.collect_full();
    for (std::size_t index = 0; index < kShared; ++index) {
      for (std::size_t copy = 0; copy < 4; ++copy) {
        const Ref array = mutator.load(holders, copy);
        if (index % 3 == static_cast<std::size_t>(round) && round < 2) mutator.store(array, index, Ref{});
        ASSERT_EQ(mutator.load(array, index), mutator.load(mutator.load(holders, 0), index));
      }
    }
  }
  EXPECT_GT(heap.heap().forced_paths().at("evacuation_failure"), 0U);
}

TEST_P(Lines, APinnedObjectStaysAndLivesWhileItsNeighboursMove) {
  TestHeap heap{GetParam() + kLineHeap + "-XX:ImmixDefragment=always"};
  Mutator& mutator = heap.mutator();
  const Pin young{mutator, heap.new_node(-1)};
  const std::int64_t* const value = &Mutator::data(young, heap.node_type());
  const Local nodes{mutator, new_nodes(heap, 20'000)};
  heap.collect_full();
  const Pin old{mutator, mutator.load(nodes, 8001)};
  const Ref where = old.get();
  const Ref neighbour = mutator.load(nodes, 8200);
  mutator.store(old, kLeft, heap.new_node(7));
  heap.thin(nodes, 8);

  for (int round = 0; round < 3; ++round) heap.collect_full();

  EXPECT_EQ(&Mutator::data(young, heap.node_type()), value);
  EXPECT_EQ(*value, -1);
  EXPECT_EQ(old.get(), where);
  EXPECT_EQ(heap.value_of(mutator.load(old, kLeft)), 7);
  EXPECT_NE(mutator.load(nodes, 8200), neighbour);
}

TEST_P(Lines, PinsInTheSparsestBlocksDoNotKeepTheOthersFromBeingEvacuated) {
  TestHeap heap{GetParam() + "-Xms8m -Xmx8m -XX:-VerifyBeforeGC"};
  std::deque<Pin> pins;
  for (int block = 0; block < 64; ++block) {
    pins.emplace_back(heap.mutator(), heap.new_blob(4_KiB));
    heap.make_garbage(28_KiB);
  }
  const Local blobs{heap.mutator(), heap.new_blobs(5_MiB)};
  heap.thin(blobs, 2);
  EXPECT_TRUE(heap.new_blob(3_MiB));
}

TEST_P(Lines, ANearlyFullHeapDoesNotPauseForEachObject) {
  TestHeap heap{GetParam() +
                "-Xms4m -Xmx4m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC -XX:ImmixHeadroomPercent=50"};
  const Local large{heap.mutator(), heap.new_blob(4_MiB - 100_KiB)};
  for (int count = 0; count < 10'000; ++count) heap.new_node(count);
  EXPECT_LT(heap.recorder().pauses.size(), 20U);
}

TEST_P(Lines, NothingOfEvacuatedOrPinnedObjectsOutlivesThem) {
  TestHeap heap{GetParam() + kLineHeap + "-XX:ImmixDefragment=always"};
  Mutator& mutator = heap.mutator();
  {
    const Local nodes{mutator, new_sparse_nodes(heap, 20'000, 8)};
    const Pin pin{mutator, mutator.load(nodes, 800)};
    mutator.store(pin, kLeft, heap.new_node(0));
    heap.collect_full();
  }
  heap.collect_full();
  EXPECT_EQ(used(heap), 0_B);

  // A stale mark would lose part of this, and a stale line or count would keep some.
  {
    const Local list{mutator, heap.new_list(40'000)};
    heap.collect_full();
    EXPECT_TRUE(heap.is_list(list, 40'000));
  }
  heap.collect_full();
  EXPECT_EQ(used(heap), 0_B);
}

TEST_P(Lines, TheHeapGrowsAndShrinksByTheFreeRatiosAndGivesItsMemoryBack) {
  TestHeap heap{GetParam() +
                "-Xms4m -Xmx128m -XX:-VerifyBeforeGC -XX:MinHeapFreeRatio=50 -XX:MaxHeapFreeRatio=60"};
  const auto capacity = [&] { return heap.usage().young_capacity() + heap.usage().old_capacity(); };
  Local blobs{heap.mutator(), heap.new_blobs(20_MiB)};
  Local large{heap.mutator(), heap.new_blob(20_MiB)};
  heap.collect_full();
  EXPECT_THAT(capacity(), testing::AllOf(testing::Ge(80_MiB), testing::Le(103_MiB)));
  EXPECT_GE(resident(reserved(heap)), 40_MiB);

  blobs.set(Ref{});
  large.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(capacity(), 4_MiB);
  EXPECT_LE(resident(reserved(heap)), 5_MiB);
}

TEST_P(Lines, TheTwoSpacesTogetherKeepLittleMoreThanTheMaximumResident) {
  TestHeap heap{GetParam() + "-Xms16m -Xmx16m -XX:+AlwaysPreTouch"};
  for (const Bytes size : {1_KiB, 64_KiB, 1_KiB}) {
    for (Bytes made; made < 40_MiB; made += size) {
      heap.new_blob(size);
      if (made.count % (1_MiB).count == 0) {
        ASSERT_LE(resident(reserved(heap)), 17_MiB);
      }
    }
  }
}

// Or else a heap of over half the machine's memory would be refused its large objects.
TEST_P(Lines, OnlyTheBlocksArePreTouched) {
  TestHeap heap{GetParam() + "-Xms16m -Xmx16m -XX:+AlwaysPreTouch"};
  const Address large = heap.new_blob(12_KiB).address();
  EXPECT_EQ(resident(Span::of(reserved(heap).start, 16_MiB)), 16_MiB);
  EXPECT_LE(resident(Span::of(large, 1_MiB)), 64_KiB);
}

TEST_P(Lines, MutatorsLeaveTheHeadroom) {
  const auto first_fill = [](const std::string& percent) {
    TestHeap heap{GetParam() + "-Xms16m -Xmx16m -XX:ImmixHeadroomPercent=" + percent};
    heap.make_garbage(40_MiB);
    return heap.last().before.young_used() + heap.last().before.old_used();
  };
  EXPECT_GT(first_fill("2"), 15_MiB);
  EXPECT_LT(first_fill("25"), 12_MiB);
}

TEST(Pins, ACollectorThatCannotPinNamesThoseThatCan) {
  TestHeap heap{kSerial + kSmall};
  EXPECT_THAT([&] { const Pin pin(heap.mutator(), heap.new_node(1)); },
              testing::ThrowsMessage<ConfigError>(testing::HasSubstr("immix, sticky-immix, lxr")));
}

}  // namespace
}  // namespace gclab::test
