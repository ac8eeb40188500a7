// What sets Immix and sticky Immix apart: recycling holes, and old objects that lie among young ones.
#include "support/line_heap.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

const std::string kFixed = kLineHeap + "-XX:ImmixDefragment=never ";

TEST(Immix, AllocatesInTheHolesBetweenLiveLinesAfterAnyNumberOfCollections) {
  TestHeap heap{kImmix + kFixed + "-XX:-VerifyBeforeGC"};
  const Local nodes{heap.mutator(), new_sparse_nodes(heap, 4096, 64)};
  const std::set<Address> blocks = grains_of(heap, nodes, kBlockSize);
  const std::set<Address> lines = grains_of(heap, nodes, kLineSize);
  const Bytes live = used(heap);
  for (int round = 0; round < 300; ++round) {
    for (int count = 0; count < 200; ++count) {
      const Address at = heap.new_node(0).address();
      ASSERT_TRUE(blocks.contains(align_down(at, kBlockSize)) && !lines.contains(align_down(at, kLineSize)));
    }
    heap.collect_full();
    ASSERT_EQ(used(heap), live);
  }
}

TEST(Immix, AMediumObjectOverflowsAndLeavesTheHoleToSmallOnes) {
  TestHeap heap{kImmix + kFixed};
  const Local nodes{heap.mutator(), new_sparse_nodes(heap, 4096, 64)};
  const Address first = heap.new_node(0).address();

  const Address medium = heap.new_blob(4_KiB).address();

  EXPECT_NE(align_down(medium, kBlockSize), align_down(first, kBlockSize));
  EXPECT_EQ(heap.new_node(0).address(), first + heap.node_type().size());
  EXPECT_EQ(heap.metric("overflow_allocated"), 4096);
}

TEST(Immix, TracesAgainAtOnceIfAllItFreedIsScattered) {
  TestHeap heap{kImmix + "-Xms8m -Xmx8m -XX:-VerifyBeforeGC -XX:ImmixHeadroomPercent=10"};
  Local list{heap.mutator()};
  for (int count = 0; heap.recorder().pauses.empty(); ++count) {
    const Ref node = heap.new_node(0);
    if (count % 8 != 0) continue;
    heap.mutator().store(node, kLeft, list);
    list.set(node);
  }
  EXPECT_THAT(heap.take_outline(), ElementsAre("full Allocation Failure", "full Allocation Failure"));
  EXPECT_LT(used(heap), 4_MiB);
}

TEST(StickyImmix, LogsOnlyTheFirstStoreOfAYoungObjectIntoAnOldSlot) {
  TestHeap heap{kStickyImmix + kFixed};
  Mutator& mutator = heap.mutator();
  const Local old{mutator, heap.new_node(0)};
  heap.collect_young();

  mutator.store(old, kRight, old);
  for (int value = 0; value < 5; ++value) mutator.store(old, kLeft, heap.new_node(value));
  mutator.store(mutator.load(old, kLeft), kLeft, old);
  heap.collect_young();

  EXPECT_EQ(heap.metric("logged_slots"), 1);
  EXPECT_EQ(heap.value_of(mutator.load(old, kLeft)), 4);
  EXPECT_EQ(heap.last().promoted, heap.node_type().size());
}

TEST(StickyImmix, AStoreIntoANewLargeObjectIsNotLoggedUntilItHasSurvived) {
  TestHeap heap{kStickyImmix + kFixed};
  const Local large{heap.mutator(), new_nodes(heap, 10'000)};
  heap.collect_young();
  EXPECT_EQ(heap.metric("logged_slots"), 0);

  heap.mutator().store(large, 9999, heap.new_node(-1));
  heap.collect_young();
  EXPECT_EQ(heap.metric("logged_slots"), 1);
}

TEST(StickyImmix, ANewObjectWhereALoggedOneDiedIsYoungAndLaterLoggedAfresh) {
  TestHeap heap{kStickyImmix + kFixed};
  Mutator& mutator = heap.mutator();
  Local holder{mutator, mutator.allocate_references(10'000)};
  const Ref where = holder.get();
  heap.collect_young();
  mutator.store(holder, 0, heap.new_node(1));
  holder.set(Ref{});
  heap.collect_full();
  const double logged = heap.metric("logged_slots");

  ASSERT_EQ(new_nodes(heap, 10'000), where);
  heap.collect_young();
  EXPECT_EQ(used(heap), 0_B);

  holder.set(mutator.allocate_references(10'000));
  ASSERT_EQ(holder.get(), where);
  heap.collect_young();
  mutator.store(holder, 0, heap.new_node(2));
  heap.collect_young();
  EXPECT_EQ(heap.metric("logged_slots"), logged + 1);
}

TEST(StickyImmix, SurvivorsThatFindNoRoomAreOldWhereTheyLie) {
  TestHeap heap{kStickyImmix + "-Xms8m -Xmx8m -XX:-VerifyBeforeGC"};
  heap.make_garbage(40_MiB);
  const Local list{heap.mutator(), heap.new_list(200'000)};
  heap.collect_young();
  EXPECT_GT(heap.metric("young_kept_in_place"), 1e6);

  heap.collect_young();
  EXPECT_EQ(heap.last().survived, 0_B);
  EXPECT_TRUE(heap.is_list(list, 200'000));
}

TEST(StickyImmix, AFullCollectionFollowsAYoungOneThatLeavesTooLittleFree) {
  for (const auto& [percent, collections] : {std::pair{"25", 1U}, {"80", 2U}}) {
    TestHeap heap{kStickyImmix + kLineHeap + "-XX:StickyImmixFreePercent=" + percent};
    const Local blobs{heap.mutator(), heap.new_blobs(5_MiB)};
    heap.collect_young();
    EXPECT_EQ(heap.recorder().collections.size(), collections);
  }
}

TEST(StickyImmix, MaxNewSizeBoundsTheNursery) {
  TestHeap heap{kStickyImmix + kLineHeap + "-Xmn1m"};
  heap.make_garbage(10_MiB + 512_KiB);
  EXPECT_EQ(heap.recorder().collections.size(), 10U);
  EXPECT_THAT(heap.heap().warnings(), testing::IsEmpty());
}

}  // namespace
}  // namespace gclab::test
