// Young collections: what they keep, how it ages, where it is copied to and by whom.
#include <algorithm>
#include <map>
#include <set>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

const std::string kLoneParNew = kParNew + kSmall + "-XX:ParallelGCThreads=1 ";

/// Which young collection promotes a blob of that size; 0 if none of 20 does.
int promoted_by(const std::string& flags, Bytes size = 64_B) {
  TestHeap heap{kSmall + flags};
  const Local blob{heap.mutator(), heap.new_blob(size)};
  for (int collection = 1; collection <= 20; ++collection) {
    heap.collect_young();
    if (heap.is_in(SpaceRole::kOld, blob)) return collection;
  }
  return 0;
}

class YoungCollection : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, YoungCollection, every_collector(), name_after_flags);

TEST_P(YoungCollection, CopiesTheLiveObjectsAloneAndEmptiesEden) {
  TestHeap heap{GetParam() + kSmall};
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.make_garbage(7_MiB);

  EXPECT_EQ(heap.last().objects(), 1000U);
  EXPECT_EQ(heap.last().after.spaces.front().used(), 0_B);
  EXPECT_EQ(heap.take_outline(), Outline{"young Allocation Failure"});
  EXPECT_TRUE(heap.is_in(SpaceRole::kFrom, list));
  EXPECT_TRUE(heap.is_list(list, 1000));
}

TEST_P(YoungCollection, KeepsAnObjectThatOnlyAPromotedOneReaches) {
  TestHeap heap{GetParam() + kSmall + "-XX:MaxTenuringThreshold=2"};
  const Local parent{heap.mutator(), heap.new_node(1)};
  for (int round = 0; round < 2; ++round) heap.collect_young();
  heap.mutator().store(parent, kLeft, heap.new_node(42));

  for (const SpaceRole role : {SpaceRole::kFrom, SpaceRole::kFrom, SpaceRole::kOld}) {
    heap.collect_young();
    EXPECT_TRUE(heap.is_in(SpaceRole::kOld, parent));
    EXPECT_TRUE(heap.is_in(role, heap.mutator().load(parent, kLeft)));
  }
  EXPECT_EQ(heap.value_of(heap.mutator().load(parent, kLeft)), 42);
}

TEST_P(YoungCollection, PromotesAtTheThresholdOrWhenTheSurvivorSpaceIsTooSmall) {
  EXPECT_EQ(promoted_by(GetParam()), 16);
  EXPECT_EQ(promoted_by(GetParam() + "-XX:MaxTenuringThreshold=3"), 4);
  EXPECT_EQ(promoted_by(GetParam() + "-XX:MaxTenuringThreshold=0"), 1);
  EXPECT_EQ(promoted_by(GetParam(), 2_MiB), 1);
}

TEST_P(YoungCollection, ThatFailsToPromoteIsMadeGoodByAFullOne) {
  TestHeap heap{GetParam() + kSmall};
  heap.new_blob(7_MiB);
  const Local list{heap.mutator(), heap.new_list(120'000)};

  heap.collect_young();

  ASSERT_EQ(heap.recorder().collections.size(), 2U);
  EXPECT_TRUE(heap.recorder().collections[0].promotion_failed);
  EXPECT_EQ(heap.last().kind, CollectionKind::kFull);
  EXPECT_EQ(heap.usage().young_used(), 0_B);
  heap.take_outline();
  heap.make_garbage(7_MiB);
  EXPECT_EQ(heap.take_outline(), Outline{"young Allocation Failure"});
  EXPECT_TRUE(heap.is_list(list, 120'000));
}

TEST(Ageing, AnAgeTableLowersTheThresholdWhenSurvivorsPassTheirTarget) {
  for (const std::string& collector : {kSerial, kParNew}) {
    EXPECT_EQ(promoted_by(collector, 600_KiB), 2);
    EXPECT_EQ(promoted_by(collector + "-XX:TargetSurvivorRatio=90", 600_KiB), 16);
  }
  EXPECT_EQ(promoted_by(kParallel, 600_KiB), 16);
}

TEST(Ageing, AlwaysTenureAndNeverTenureApplyWhereHotSpotHeedsThem) {
  EXPECT_EQ(promoted_by(kParallel + "-XX:+AlwaysTenure"), 1);
  EXPECT_EQ(promoted_by(kParNew + "-XX:+AlwaysTenure"), 1);
  EXPECT_EQ(promoted_by(kSerial + "-XX:+AlwaysTenure"), 16);
  EXPECT_EQ(promoted_by(kParallel + "-XX:+NeverTenure"), 0);
  EXPECT_EQ(promoted_by(kSerial + "-XX:+NeverTenure"), 16);
}

/// The node opens a worker's first buffer, and the blob is too large for it and lands just beyond.
Ref new_buffer_gauge(TestHeap& heap) {
  const Local node{heap.mutator(), heap.new_node(0)};
  heap.mutator().store(node, kLeft, heap.new_blob(400_KiB));
  return node.get();
}

Bytes next_buffer_size(TestHeap& heap, const Local& gauge) {
  heap.collect_young();
  return heap.mutator().load(gauge, kLeft).address() - gauge.get().address();
}

TEST(CopyBuffers, HaveTheSizesThatFlagsGiveButDefNewNeedsNone) {
  const auto sizes = [](const std::string& collector) {
    TestHeap heap{
        collector + kSmall +
        "-XX:ParallelGCThreads=1 -XX:YoungPLABSize=128 -XX:OldPLABSize=256 -XX:MaxTenuringThreshold=1"};
    const Local gauge{heap.mutator(), new_buffer_gauge(heap)};
    return std::vector{next_buffer_size(heap, gauge), next_buffer_size(heap, gauge)};
  };
  EXPECT_EQ(sizes(kParNew), (std::vector{1_KiB, 2_KiB}));
  EXPECT_EQ(sizes(kParallel), (std::vector{1_KiB, 2_KiB}));
  EXPECT_EQ(sizes(kSerial), (std::vector{24_B, 24_B}));
}

TEST(CopyBuffers, OfParNewBecomeAFiftiethOfWhatSurvivedUnderResizePLAB) {
  const auto second_buffer = [](const std::string& flags) {
    TestHeap heap{kLoneParNew + "-XX:YoungPLABSize=128 " + flags};
    const Local gauge{heap.mutator(), new_buffer_gauge(heap)};
    heap.collect_young();
    return next_buffer_size(heap, gauge);
  };
  EXPECT_EQ(second_buffer("-XX:-ResizePLAB"), 1_KiB);
  EXPECT_EQ(second_buffer("-XX:+ResizePLAB") / 1_KiB, 8U);
}

/// The values of the nodes that `roots` reach, by ascending address.
std::vector<std::int64_t> layout_of(TestHeap& heap, std::vector<Ref> roots) {
  std::map<Address, std::int64_t> nodes;
  while (!roots.empty()) {
    const Ref node = roots.back();
    roots.pop_back();
    if (!node) continue;
    nodes[node.address()] = heap.value_of(node);
    for (const std::size_t slot : {kLeft, kRight}) roots.push_back(heap.mutator().load(node, slot));
  }
  std::vector<std::int64_t> values;
  values.reserve(nodes.size());
  for (const auto& [address, value] : nodes) values.push_back(value);
  return values;
}

/// Node n has the children 2n and 2n + 1.
Ref new_tree(TestHeap& heap, std::int64_t number) {
  if (number > 7) return {};
  const Local node{heap.mutator(), heap.new_node(number)};
  heap.mutator().store(node, kRight, new_tree(heap, 2 * number + 1));
  heap.mutator().store(node, kLeft, new_tree(heap, 2 * number));
  return node.get();
}

TEST(CopyOrder, IsDepthFirstOrCheneys) {
  const auto layout = [](const std::string& flags) {
    TestHeap heap{kSerial + kSmall + flags};
    const Local tree{heap.mutator(), new_tree(heap, 1)};
    heap.collect_young();
    return layout_of(heap, {tree.get()});
  };
  EXPECT_EQ(layout(""), (std::vector<std::int64_t>{1, 2, 4, 5, 3, 6, 7}));
  EXPECT_EQ(layout("-XX:GCCopyOrder=breadth"), (std::vector<std::int64_t>{1, 2, 3, 4, 5, 6, 7}));
}

TEST(CopyOrder, TakesTheElementsOfAYoungOrOldArrayFromFirstToLastWhenBreadthFirst) {
  for (const bool old : {false, true}) {
    TestHeap heap{kSerial + kSmall + "-XX:GCCopyOrder=breadth"};
    const Local array{heap.mutator(), heap.mutator().allocate_references(3000)};
    if (old) heap.collect_full();
    for (int slot = 0; slot < 3000; ++slot) heap.mutator().store(array, slot, heap.new_node(slot));

    heap.collect_young();

    for (int slot = 1; slot < 3000; ++slot) {
      ASSERT_LT(heap.mutator().load(array, slot - 1).address(), heap.mutator().load(array, slot).address())
          << slot;
    }
  }
}

TEST(CardStrides, OfParNewAreEachTracedToTheEndBeforeTheNext) {
  // Two cards hold a list each, with its nodes so far apart that a worker overlaps their cache misses.
  const auto layout = [](const std::string& flags) {
    TestHeap heap{kLoneParNew + flags};
    Mutator& mutator = heap.mutator();
    const Local array{mutator, mutator.allocate_references(1000)};
    heap.collect_full();
    for (const std::int64_t value : {2, 4, 1, 3}) {
      heap.make_garbage(16_KiB);
      const Ref node = heap.new_node(value);
      const std::size_t slot = value <= 2 ? 0 : 999;
      mutator.store(node, kLeft, mutator.load(array, slot));
      mutator.store(array, slot, node);
    }
    heap.collect_young();
    return layout_of(heap, {mutator.load(array, 0), mutator.load(array, 999)});
  };
  EXPECT_EQ(layout("-XX:ParGCCardsPerStrideChunk=1"), (std::vector<std::int64_t>{1, 2, 3, 4}));
  EXPECT_EQ(layout("-XX:ParGCCardsPerStrideChunk=256"), (std::vector<std::int64_t>{1, 3, 2, 4}));
}

class HugeOldArray : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Workers, HugeOldArray,
                         testing::Values(kParallel + "-XX:ParallelGCThreads=1",
                                         kParallel + "-XX:ParallelGCThreads=4", kParNew,
                                         kCms + "-XX:CMSInitiatingOccupancyFraction=100"),
                         name_after_flags);

TEST_P(HugeOldArray, HasItsCardsSharedAmongAllWorkersAndEachScannedOnce) {
  constexpr std::size_t kSlots = 16 << 20;
  constexpr std::size_t kStep = 512;
  TestHeap heap{GetParam() + " -Xms96m -Xmx96m -Xmn16m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
  const Local array{heap.mutator(), heap.mutator().allocate_references(kSlots)};
  ASSERT_TRUE(heap.is_in(SpaceRole::kOld, array));

  // A busy machine may wake a worker too late for any one collection.
  std::set<std::size_t> scanners;
  const std::size_t workers = heap.heap().sizes().parallel_gc_threads;
  for (int round = 0; round < 1000 && scanners.size() < workers; ++round) {
    for (std::size_t slot = 0; slot < kSlots; slot += kStep)
      heap.mutator().store(array, slot, heap.new_node(round));
    heap.collect_young();
    // A slot that was scanned twice would have its node copied twice.
    ASSERT_EQ(heap.last().objects(), kSlots / kStep);
    for (std::size_t worker = 0; worker < workers; ++worker) {
      // The nodes have no children, and one theft takes at most 128 slots: the rest came from its own cards.
      const WorkerFigures& figures = heap.last().workers[worker];
      if (figures.objects > 128 * figures.steals) scanners.insert(worker);
    }
  }
  EXPECT_EQ(scanners.size(), workers);
}

}  // namespace
}  // namespace gclab::test
