// That the size policy hears of a heap's collections, and that its decisions become the heap's sizes.
#include <random>

#include <gmock/gmock.h>

#include "support/cms_heap.hpp"
#include "support/paced_heap.hpp"

namespace gclab::test {
namespace {

const std::string kRoomy = "-XX:InitialHeapSize=24m -Xmx192m -XX:SurvivorRatio=6 -XX:MinSurvivorRatio=3 ";
constexpr Pace kCostly{.run_ms = 90, .pause_ms = 10};
constexpr Pace kCheap{.run_ms = 1000, .pause_ms = 1};

class AdaptivePair : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, AdaptivePair, every_pair(), name_after_flags);

TEST_P(AdaptivePair, GrowsEdenForThroughputAroundLiveSurvivors) {
  PacedHeap heap{GetParam() + kAdaptive + kRoomy, kCostly};
  const Local list{heap.mutator(), heap.new_list(1000)};
  std::vector edens{heap.eden()};
  for (int done = 0; done < 4; ++done) {
    heap.fill_eden();
    edens.push_back(heap.eden());
  }
  EXPECT_THAT(edens, testing::ElementsAre(6_MiB, 12_MiB, 24_MiB, 48_MiB, 62_MiB));
  EXPECT_TRUE(heap.is_in(SpaceRole::kFrom, list));
  EXPECT_TRUE(heap.is_list(list, 1000));
}

TEST_P(AdaptivePair, ShrinksEdenForAPauseGoal) {
  PacedHeap heap{GetParam() + kAdaptive + kRoomy + "-XX:MaxGCPauseMillis=2", kCostly};
  heap.fill_eden();
  EXPECT_EQ(heap.eden(), 3_MiB);
  EXPECT_STREQ(heap.last().sizing.decisions.back().reason, "pause_ceiling");
  EXPECT_EQ(heap.last().resized.value_or(HeapUsage{}).capacity(SpaceRole::kEden), 3_MiB);
}

TEST_P(AdaptivePair, TenuresAtThePolicysThreshold) {
  PacedHeap heap{GetParam() + kAdaptive + kRoomy + "-XX:InitialTenuringThreshold=2", kCheap};
  const Local node{heap.mutator(), heap.new_node(1)};
  heap.fill_eden(2);
  EXPECT_EQ(heap.last().tenuring_threshold, 2);
  EXPECT_FALSE(heap.is_in(SpaceRole::kOld, node));
  heap.fill_eden();
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, node));
}

TEST_P(AdaptivePair, KeepsEveryObjectWhileAllSizesSwing) {
  for (const char* const more : {"", "-XX:+UseNUMA -XX:+UseAdaptiveGCBoundary"}) {
    std::mt19937 random{1};
    PacedHeap heap{GetParam() + kAdaptive +
                       "-XX:InitialHeapSize=8m -Xmx36m -XX:MaxGCMinorPauseMillis=20 "
                       "-XX:+UseAdaptiveSizePolicyWithSystemGC " +
                       more,
                   kCostly};
    const Local lists{heap.mutator(), heap.mutator().allocate_references(4)};
    for (int round = 0; round < 40; ++round) {
      heap.pause_ms = random() % 8 == 0 ? 50 : 1;
      const Local list{heap.mutator(), heap.new_list(100)};
      heap.mutator().store(list, kRight, heap.new_blob(64_KiB * (1 + random() % 48)));
      heap.mutator().store(lists, round % 4, list);
      heap.make_garbage(1_MiB);
      heap.mutator().collect(Collection::kYoung);
      for (int index = 0; index <= std::min(round, 3); ++index)
        ASSERT_TRUE(heap.is_list(heap.mutator().load(lists, index), 100)) << round;
    }
  }
}

TEST_P(AdaptivePair, GivesEdenTheSurvivorsRoomRatherThanFail) {
  PacedHeap heap{GetParam() + kAdaptive + "-Xms24m -Xmx24m -XX:SurvivorRatio=1 -XX:-UseGCOverheadLimit",
                 kCheap};
  const Local filling{heap.mutator(), heap.new_blob(15_MiB)};
  ASSERT_LT(heap.eden(), 4_MiB);
  EXPECT_TRUE(heap.new_blob(6_MiB));
}

TEST_P(AdaptivePair, RegrowsAnOldGenerationThatItsLastCollectionEmptiedAndShrank) {
  PacedHeap heap{GetParam() + kAdaptive + "-XX:InitialHeapSize=6m -Xmx48m", kCheap};
  const Local soft{heap.mutator(), make_soft_reference(heap.mutator(), heap.new_blob(20_MiB))};
  EXPECT_TRUE(heap.new_blob(20_MiB));
}

TEST(Ergonomics, IsOffForParNewAndCmsWithoutItsOwnFlag) {
  for (const std::string& collector : {kParNew, kCms}) {
    PacedHeap heap{collector + kRoomy + "-XX:NewRatio=2 -XX:+UseAdaptiveSizePolicy -XX:GCTimeRatio=9",
                   kCostly};
    heap.fill_eden(2);
    EXPECT_EQ(heap.eden(), 6_MiB);
    EXPECT_THAT(heap.heap().warnings(),
                testing::IsSupersetOf<testing::Matcher<std::string>>(
                    {testing::StartsWith("disabling UseAdaptiveSizePolicy"),
                     testing::HasSubstr("GCTimeRatio; it needs -XX:+ForceAdaptiveSizePolicy")}));
  }
}

TEST(Ergonomics, CountsExplicitCollectionsOnlyIfAsked) {
  for (const auto& [flag, eden] :
       {std::pair{"", 6_MiB}, {"-XX:+UseAdaptiveSizePolicyWithSystemGC", 12_MiB}}) {
    PacedHeap heap{kParallel + kRoomy + flag, kCostly};
    heap.collect_young();
    EXPECT_EQ(heap.eden(), eden);
  }
}

TEST(Ergonomics, ResizesTheOldGenerationAfterAFullCollection) {
  PacedHeap heap{kParallel + kRoomy + "-XX:+UseAdaptiveSizePolicyWithSystemGC -XX:-ScavengeBeforeFullGC",
                 kCostly};
  const Local blob{heap.mutator(), heap.new_blob(5_MiB)};
  heap.collect_full();
  EXPECT_EQ(heap.space(SpaceRole::kOld).range.size(), 5_MiB + 6_MiB * 2);
  heap.collect_full();
  EXPECT_EQ(heap.space(SpaceRole::kOld).range.size(), 5_MiB + 6_MiB * 4);
}

TEST(Ergonomics, GrowsTheOldGenerationAfterACostlyCycle) {
  Pace pace = kCostly;
  CmsHeap heap{kExplicitCycles + "-XX:+ForceAdaptiveSizePolicy -Xms16m -Xmx64m", {}, {.policy_clock = [&] {
                 return pace.read();
               }}};
  heap.collect_full();
  EXPECT_EQ(heap.space(SpaceRole::kOld).range.size(), 12_MiB);
  EXPECT_THAT(heap.journal().phases(), testing::Contains(testing::Truly([](const ConcurrentPhase& phase) {
                return phase.completes_cycle && phase.sizing.decisions.back().to == (12_MiB).count;
              })));
}

TEST(Ergonomics, DividesAResizedEdenAmongTheNodes) {
  const DescribedMachine machine{"numa:2 core:1 pu:1"};
  PacedHeap heap{kParallel + kRoomy + "-XX:+UseNUMA", kCostly};
  heap.fill_eden(2);
  const SpaceUsage eden = heap.space(SpaceRole::kEden);
  ASSERT_EQ(eden.chunks.size(), 2);
  EXPECT_EQ(eden.range.size(), 24_MiB);
  EXPECT_EQ((Span{eden.chunks[0].range.start, eden.chunks[1].range.end}), eden.range);
  EXPECT_EQ(eden.chunks[0].range.end, eden.chunks[1].range.start);
}

}  // namespace
}  // namespace gclab::test
