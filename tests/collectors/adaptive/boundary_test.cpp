// UseAdaptiveGCBoundary.
#include <gmock/gmock.h>

#include "support/paced_heap.hpp"

namespace gclab::test {
namespace {

const std::string kMoving = "-XX:+UseAdaptiveGCBoundary ";

class MovingBoundary : public testing::TestWithParam<std::string> {
 protected:
  /// An eden of 6 MiB and an old generation of 8 MiB.
  static std::string flags() { return "-Xms16m -Xmx16m -Xmn8m -XX:-UseGCOverheadLimit " + GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(Each, MovingBoundary,
                         testing::Values(kParallel, kParallelSerialOld + "-XX:+UseNUMA ",
                                         kParallel + "-XX:-UseAdaptiveSizePolicy "),
                         name_after_flags);

TEST_P(MovingBoundary, MakesRoomForAnObjectThatNeitherGenerationHolds) {
  TestHeap fixed{flags()};
  EXPECT_THROW(fixed.new_blob(12_MiB), OutOfMemory);

  TestHeap heap{flags() + kMoving};
  const Local list{heap.mutator(), heap.new_list(100)};
  const Local blob{heap.mutator(), heap.new_blob(12_MiB)};
  heap.make_garbage(8_MiB);
  EXPECT_TRUE(heap.is_list(list, 100));
  EXPECT_EQ(heap.space(SpaceRole::kOld).generation.end, heap.space(SpaceRole::kEden).generation.start);
}

TEST_P(MovingBoundary, LetsSmallObjectsFillNearlyTheWholeHeap) {
  const auto held_at_most = [](const std::string& all_flags) {
    TestHeap heap{all_flags + "-XX:-VerifyBeforeGC"};
    const Local table{heap.mutator(), heap.mutator().allocate_references(1024)};
    std::size_t count = 0;
    for (Ref blob; (blob = heap.mutator().try_allocate_array<std::byte>((16_KiB).count));)
      heap.mutator().store(table, count++, blob);
    return 16_KiB * count;
  };
  const Bytes moving = held_at_most(flags() + kMoving);
  EXPECT_GT(moving, 14_MiB + 512_KiB);
  EXPECT_GE(moving, held_at_most(flags()));
}

TEST_P(MovingBoundary, TakesNothingFromYoungForAnObjectThatTheHeapCannotHold) {
  PacedHeap heap{flags() + kMoving,
                 {.run_ms = 1000, .pause_ms = 1}};  // The policy has no reason to grow old.
  EXPECT_THROW(heap.new_blob(15_MiB), OutOfMemory);
  EXPECT_LE(heap.space(SpaceRole::kOld).generation.size(), 8_MiB);
}

TEST_P(MovingBoundary, MovesBackOnceTheOldGenerationIsEmpty) {
  PacedHeap heap{flags() + kMoving, {.run_ms = 90, .pause_ms = 10}};
  heap.new_blob(13_MiB);
  ASSERT_LT(heap.eden(), 3_MiB);
  heap.collect_full();
  heap.fill_eden(12);
  EXPECT_GE(heap.eden(), 5_MiB);
}

TEST(Boundary, IsVerifiedWhereItStandsAfterMovingWithinAPause) {
  TestHeap heap{kParallelSerialOld + kMoving + "-Xms16m -Xmx16m -Xmn8m -XX:-ScavengeBeforeFullGC"};
  const Local filling{heap.mutator(), heap.new_blob(7_MiB)};
  const Local table{heap.mutator(), heap.new_blobs(3_MiB)};
  heap.mutator().store(table, 0, table);
  EXPECT_THROW(heap.new_blob(7_MiB), OutOfMemory);
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, table));
}

TEST(Boundary, HandsEdensObjectsToTheOldGenerationWhereTheyLie) {
  TestHeap heap{kParallel + kMoving + "-Xms16m -Xmx16m -Xmn8m -XX:-ScavengeBeforeFullGC"};
  const Local filling{heap.mutator(), heap.new_blob(7_MiB)};
  const Local table{heap.mutator(), heap.mutator().allocate_references(3_MiB / 4_B)};
  const Ref before = table.get();
  heap.collect_full();
  EXPECT_STREQ(heap.last().sizing.decisions.at(0).reason, "eden_absorbed");
  EXPECT_EQ(table.get(), before);
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, table));

  heap.mutator().store(table, 500'000, heap.new_node(42));
  heap.collect_young();
  EXPECT_EQ(heap.value_of(heap.mutator().load(table, 500'000)), 42);
}

TEST(Boundary, WinsBackTheRoomThatItLeftBelowEdensObjects) {
  TestHeap heap{kParallel + kMoving + "-Xms16m -Xmx16m -Xmn8m -XX:-UseAdaptiveSizePolicy"};
  const Local old{heap.mutator(), heap.new_blob(5_MiB)};
  heap.collect_full();
  const Local young{heap.mutator(), heap.new_blob(4_MiB)};
  EXPECT_NO_THROW(heap.new_blob(4_MiB + 512_KiB));
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, young));
}

TEST(Boundary, LetsACostlyYoungGenerationOutgrowItsMaximum) {
  PacedHeap heap{kParallel + kMoving + "-Xms48m -Xmx48m -Xmn8m", {.run_ms = 90, .pause_ms = 10}};
  heap.fill_eden(3);
  // The old generation keeps as much free as eden had at the start.
  EXPECT_EQ(heap.space(SpaceRole::kOld).generation.size(), 6_MiB);
  EXPECT_EQ(heap.eden(), 40_MiB);
}

TEST(Boundary, NeedsPsScavenge) {
  TestHeap heap{kSerial + kMoving + kSmall};
  EXPECT_THROW(heap.new_blob(12_MiB), OutOfMemory);
  EXPECT_THAT(heap.heap().warnings(),
              testing::Contains(testing::HasSubstr("UseAdaptiveGCBoundary has no effect")));
}

}  // namespace
}  // namespace gclab::test
