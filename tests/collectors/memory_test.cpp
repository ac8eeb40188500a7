// How much memory the heap and its mutators take, and when it goes back to the system.
#include "support/memory.hpp"

#include <fstream>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

const std::string kElastic = "-Xms8m -Xmx96m ";

bool is_advised_huge(Address at) { return mapping_field(at, "VmFlags:").find(" hg") != std::string::npos; }

TEST(Memory, IsTouchedAtOnceOnlyUnderAlwaysPreTouch) {
  TestHeap lazy{kSerial + kSmall};
  TestHeap eager{kSerial + kSmall + "-XX:+AlwaysPreTouch"};
  for (const SpaceRole role : {SpaceRole::kEden, SpaceRole::kTo, SpaceRole::kOld}) {
    EXPECT_EQ(resident(lazy.space(role).range), 0_B);
    EXPECT_EQ(resident(eager.space(role).range), eager.space(role).range.size());
  }
}

TEST(Memory, AsksForHugePagesOnlyUnderUseTransparentHugePages) {
  if (!std::ifstream{"/sys/kernel/mm/transparent_hugepage/enabled"}) GTEST_SKIP() << "the kernel has none";
  TestHeap plain{kSerial + kSmall};
  TestHeap huge{kSerial + kSmall + "-XX:+UseTransparentHugePages"};
  EXPECT_FALSE(is_advised_huge(plain.space(SpaceRole::kEden).top));
  EXPECT_TRUE(is_advised_huge(huge.space(SpaceRole::kEden).top));
}

TEST(Memory, OfASmallMachineIsSharedOutByMinRAMFraction) {
  EXPECT_EQ(TestHeap{kSerial + "-XX:MaxRAM=96m"}.heap().sizes().heap.maximum, 48_MiB);
  EXPECT_EQ(TestHeap{kSerial + "-XX:MaxRAM=96m -XX:MinRAMFraction=3"}.heap().sizes().heap.maximum, 32_MiB);
}

TEST(Memory, AtTheStartIsSetByInitialRAMFraction) {
  EXPECT_EQ(TestHeap{kSerial + "-XX:MaxRAM=1g"}.heap().sizes().heap.initial, 16_MiB);
  EXPECT_EQ(TestHeap{kSerial + "-XX:MaxRAM=1g -XX:InitialRAMFraction=32"}.heap().sizes().heap.initial,
            32_MiB);
}

/// What one small object takes from an empty eden.
Bytes next_tlab(TestHeap& heap) {
  heap.new_blob(16_B);
  return heap.space(SpaceRole::kEden).used();
}

Bytes first_tlab(const std::string& flags) {
  TestHeap heap{kSerial + kSmall + flags};
  return next_tlab(heap);
}

TEST(Tlabs, AreAFiftiethOfEdenUnlessFlagsSayOtherwise) {
  EXPECT_EQ(first_tlab(""), align_down(6_MiB / 50, kWord));
  EXPECT_EQ(first_tlab("-XX:TLABSize=8k"), 8_KiB);
  EXPECT_EQ(first_tlab("-XX:TLABSize=1t"), 6_MiB);
  EXPECT_EQ(first_tlab("-XX:MinTLABSize=512k"), 512_KiB);
  EXPECT_EQ(first_tlab("-XX:-UseTLAB"), 16_B);
}

TEST(Tlabs, AreResizedAfterACollectionUnderResizeTLAB) {
  const auto second_tlab = [](const std::string& flags) {
    TestHeap heap{kSerial + kSmall + "-XX:TLABSize=8k " + flags};
    heap.make_garbage(1_MiB);
    heap.collect_young();
    return next_tlab(heap);
  };
  EXPECT_GT(second_tlab("-XX:+ResizeTLAB"), 100_KiB);
  EXPECT_EQ(second_tlab("-XX:-ResizeTLAB"), 8_KiB);
}

class Growth : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, Growth, every_collector(), name_after_flags);

TEST_P(Growth, FollowsTheLiveData) {
  TestHeap heap{GetParam() + kElastic};
  EXPECT_LT(heap.usage().old_capacity(), 8_MiB);
  const Local live{heap.mutator(), heap.new_blobs(20_MiB)};
  EXPECT_GT(heap.usage().old_capacity(), 16_MiB);
  EXPECT_LT(heap.usage().old_capacity(), heap.heap().sizes().old.maximum);
}

TEST_P(Growth, IsByAtLeastMinHeapDeltaBytes) {
  const auto capacity_for_a_large_object = [](const std::string& flags) {
    TestHeap heap{GetParam() + kElastic + "-Xmn4m " + flags};
    heap.new_blob(5_MiB);
    return heap.usage().old_capacity();
  };
  EXPECT_LT(capacity_for_a_large_object(""), 10_MiB);
  EXPECT_EQ(capacity_for_a_large_object("-XX:MinHeapDeltaBytes=16m"), 20_MiB);
}

class Resizing : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, Resizing, testing::Values(kSerial, kParNew), name_after_flags);

TEST_P(Resizing, KeepsTheFreeShareBetweenTheTwoRatios) {
  TestHeap heap{GetParam() + kElastic + "-XX:MinHeapFreeRatio=75 -XX:MaxHeapFreeRatio=80"};
  const Local small{heap.mutator(), heap.new_blob(4_MiB)};
  Local large{heap.mutator(), heap.new_blob(8_MiB)};
  heap.collect_full();
  EXPECT_EQ(heap.usage().old_capacity() / 1_MiB, 48U);
  EXPECT_GT(heap.usage().young_capacity(), 20_MiB);

  large.set(Ref{});
  for (int round = 0; round < 4; ++round) heap.collect_full();
  EXPECT_EQ(heap.usage().old_capacity() / 1_MiB, 20U);
  EXPECT_LT(heap.usage().young_capacity(), 10_MiB);
}

TEST_P(Resizing, ShrinksInFourStepsAndReturnsThePages) {
  TestHeap heap{GetParam() + kElastic};
  const Bytes initial = heap.usage().old_capacity();
  {
    const Local live{heap.mutator(), heap.new_blob(24_MiB)};
    heap.collect_full();
    heap.make_garbage(heap.space(SpaceRole::kEden).range.size() - 1_MiB);
  }
  const Span old = heap.space(SpaceRole::kOld).generation;
  const Span young = heap.space(SpaceRole::kEden).generation;
  ASSERT_GE(resident(old), 24_MiB);
  ASSERT_GE(resident(young), 12_MiB);

  for (const double share : {0.0, 0.1, 0.4, 1.0}) {
    const auto excess = [&] { return static_cast<double>((heap.usage().old_capacity() - initial).count); };
    const double before = excess();
    heap.collect_full();
    EXPECT_NEAR(excess(), before * (1 - share), 65'536);
  }
  EXPECT_LE(resident(old), initial);
  EXPECT_LE(resident(young), 3_MiB);

  const Local again{heap.mutator(), heap.new_blobs(12_MiB)};
  heap.collect_full();
  EXPECT_EQ(heap.last().objects(), 12_MiB / 1_KiB + 1);
}

}  // namespace
}  // namespace gclab::test
