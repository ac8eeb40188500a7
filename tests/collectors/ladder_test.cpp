// What each policy tries for a request that eden refuses, up to and including out-of-memory.
#include <algorithm>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

const std::string kYoungForRoom = "young Allocation Failure";
const std::string kFullForRoom = "full Allocation Failure";
const std::string kErgonomics = "full Ergonomics";

class SerialLadder : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, SerialLadder, testing::Values(kSerial, kParNew), name_after_flags);

TEST_P(SerialLadder, CollectsForWhatFitsEdenAndPutsWhatDoesNotInTheOldGeneration) {
  TestHeap heap{GetParam() + kSmall};
  heap.make_garbage(4_MiB);
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, heap.new_blob(7_MiB)));
  EXPECT_EQ(heap.take_outline(), Outline{});
  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, heap.new_blob(5_MiB)));
  EXPECT_EQ(heap.take_outline(), Outline{kYoungForRoom});
}

TEST_P(SerialLadder, PretenuresFromTheThresholdUpWithNoYoungCollection) {
  TestHeap heap{GetParam() + kSmall + "-XX:PretenureSizeThreshold=1m"};
  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, heap.new_blob(1_MiB - kWord)));
  for (int count = 0; count < 9; ++count) EXPECT_TRUE(heap.is_in(SpaceRole::kOld, heap.new_blob(1_MiB)));
  EXPECT_EQ(heap.take_outline(), Outline{kFullForRoom});
}

TEST_P(SerialLadder, SkipsAYoungCollectionWhosePromotionMightNotFit) {
  TestHeap heap{GetParam() + kSmall};
  {
    const Local promoted{heap.mutator(), heap.new_blob(5_MiB)};
    heap.collect_young();
  }
  heap.take_outline();

  heap.make_garbage(7_MiB);

  EXPECT_TRUE(heap.recorder().pauses.at(0).collections.at(0).skipped);
  EXPECT_TRUE(heap.last().escalated);
  EXPECT_EQ(heap.take_outline(), Outline{kFullForRoom});
}

TEST_P(SerialLadder, UsesAnyRoomOnceAFullCollectionCannotEmptyEden) {
  TestHeap heap{GetParam() + kSmall};
  const Local live{heap.mutator(), heap.new_blobs(14_MiB + 512_KiB)};
  EXPECT_GT(heap.space(SpaceRole::kFrom).used(), 512_KiB);
}

TEST_P(SerialLadder, EndsWithASecondFullCollection) {
  TestHeap heap{GetParam() + kSmall};
  EXPECT_THROW(heap.new_blob(9_MiB), OutOfMemory);
  EXPECT_EQ(heap.take_outline(), (Outline{kYoungForRoom, kFullForRoom, kFullForRoom}));
}

class ParallelLadder : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, ParallelLadder, testing::Values(kParallel, kParallelSerialOld),
                         name_after_flags);

TEST_P(ParallelLadder, PutsHalfAnEdenInTheOldGenerationAndCollectsForLess) {
  TestHeap heap{GetParam() + kSmall + "-XX:PretenureSizeThreshold=1m"};
  heap.make_garbage(4_MiB);
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, heap.new_blob(3_MiB)));
  EXPECT_EQ(heap.take_outline(), Outline{});
  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, heap.new_blob(3_MiB - kWord)));
  EXPECT_EQ(heap.take_outline(), Outline{kYoungForRoom});
}

TEST_P(ParallelLadder, AddsAFullCollectionWhenThePaddedAveragePromotionNoLongerFits) {
  // Promotes nothing and then 4.5 MiB, which leaves 3.5 free. The mean is 2.25, and the deviation half that.
  const auto adds_full = [](const std::string& flags) {
    TestHeap heap{GetParam() + kSmall + flags};
    heap.collect_young();
    const Local promoted{heap.mutator(), heap.new_blob(4608_KiB)};
    heap.collect_young();
    return heap.take_outline().back() == kErgonomics;
  };
  EXPECT_TRUE(adds_full(""));
  EXPECT_FALSE(adds_full("-XX:PromotedPadding=1"));
  EXPECT_TRUE(adds_full("-XX:PromotedPadding=1 -XX:AdaptiveSizePolicyWeight=100"));
}

TEST_P(ParallelLadder, LetsSixtyThreeRequestsFollowOneThatOnlyTheOldGenerationCouldServe) {
  TestHeap heap{GetParam() + kSmall};
  const Local in_eden{heap.mutator(), heap.new_blob(6_MiB)};
  const Local in_old{heap.mutator(), heap.new_blob(4_MiB)};

  for (int count = 0; count < 64; ++count) ASSERT_TRUE(heap.is_in(SpaceRole::kOld, heap.new_node(count)));
  EXPECT_EQ(heap.take_outline(), (Outline{kYoungForRoom, kErgonomics}));
  heap.new_node(64);
  EXPECT_EQ(heap.take_outline(), (Outline{kYoungForRoom, kErgonomics}));
}

TEST_P(ParallelLadder, ClimbsAllFiveLevels) {
  TestHeap heap{GetParam() + kSmall};
  EXPECT_THROW(heap.new_blob(9_MiB), OutOfMemory);
  EXPECT_EQ(heap.take_outline(),
            (Outline{kYoungForRoom, kYoungForRoom, kFullForRoom, kYoungForRoom, kFullForRoom}));
}

class LastStep : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, LastStep, every_collector(), name_after_flags);

TEST_P(LastStep, ReclaimsDeadWood) {
  TestHeap heap{GetParam() + kSmall +
                "-XX:MarkSweepDeadRatio=50 -XX:MarkSweepAlwaysCompactCount=100 -XX:-ScavengeBeforeFullGC"};
  Local below{heap.mutator(), heap.new_blob(1_MiB)};
  const Local above{heap.mutator(), heap.new_blob(1_MiB)};
  heap.collect_full();
  below.set(Ref{});
  EXPECT_NO_THROW(heap.new_blob(7_MiB));
}

TEST(ParallelLadder, ServesFromEdenWhatClearingSoftReferencesFreesThere) {
  TestHeap heap{kParallel + kSmall + "-XX:SoftRefLRUPolicyMSPerMB=1000000"};
  const Local filling{heap.mutator(), heap.new_blob(8_MiB - 4_KiB)};
  const Local soft{heap.mutator(), make_soft_reference(heap.mutator(), heap.new_blobs(5_MiB))};
  const Local blob{heap.mutator(), heap.new_blob(2_MiB)};
  EXPECT_TRUE(is_cleared(heap.mutator(), soft));
  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, blob));
}

TEST(SerialLadder, ExpandsForAPretenuredObjectInACriticalSection) {
  TestHeap heap{kSerial + "-Xms10m -Xmx32m -Xmn8m -XX:PretenureSizeThreshold=1m"};
  const CriticalSection critical{heap.mutator()};
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, heap.new_blob(4_MiB)));
}

TEST(SerialResizing, GivesNothingBackIfAllMayBeFreeOrTooLittleIs) {
  for (const char* ratios :
       {"-XX:MaxHeapFreeRatio=100", "-XX:MinHeapFreeRatio=60 -XX:MinHeapDeltaBytes=12m"}) {
    TestHeap heap{kSerial + "-Xms10m -Xmx64m -Xmn2m " + ratios};
    Local blob{heap.mutator(), heap.new_blob(9_MiB)};
    const Bytes grown = heap.usage().old_capacity();
    for (int round = 0; round < 5; ++round) heap.collect_full();
    EXPECT_GE(heap.usage().old_capacity(), grown) << ratios;
  }
}

}  // namespace
}  // namespace gclab::test
