// The size of eden and of the heap, on a clock that the tests set.
#include <gmock/gmock.h>

#include <gclab/collectors/hotspot/g1/pause_predictor.hpp>

#include "support/paced_heap.hpp"

namespace gclab::test {
namespace {

const std::string kG1 =
    "-XX:+UseG1GC -XX:ParallelGCThreads=2 -XX:+UnlockExperimentalVMOptions "
    "-XX:InitiatingHeapOccupancyPercent=100 ";
const std::string kHundredRegions = kG1 + "-Xms100m -Xmx100m ";

Bytes settled_eden(const std::string& flags, double pause_ms = 1) {
  PacedHeap heap{kHundredRegions + flags, {.run_ms = 1000, .pause_ms = pause_ms}};
  heap.fill_eden(2);
  return heap.eden();
}

TEST(G1Eden, GrowsToItsBoundWhilePausesAreShortAndShrinksWhenTheyAreNot) {
  EXPECT_EQ(settled_eden(""), 60_MiB);
  EXPECT_EQ(settled_eden("", 300), 5_MiB);
  EXPECT_EQ(settled_eden("-XX:MaxGCPauseMillis=400", 300), 60_MiB);
  EXPECT_EQ(settled_eden("-XX:G1MaxNewSizePercent=30"), 30_MiB);
  EXPECT_EQ(settled_eden("-XX:G1NewSizePercent=20", 300), 20_MiB);
}

TEST(G1Eden, LeavesTheReserveFree) { EXPECT_EQ(settled_eden("-XX:G1ReservePercent=45"), 55_MiB); }

TEST(G1Eden, IsAsTheFlagsFixIt) {
  EXPECT_EQ(settled_eden("-Xmn12m"), 12_MiB);
  EXPECT_EQ(settled_eden("-Xmn12m", 300), 12_MiB);
  EXPECT_EQ(settled_eden("-XX:NewRatio=3", 300), 25_MiB);
  EXPECT_EQ(settled_eden("-XX:NewSize=70m", 300), 70_MiB);
  EXPECT_EQ(settled_eden("-XX:MaxNewSize=3m"), 3_MiB);
}

TEST(G1Survivors, TakeTheirRatioOfTheYoungRegionsAndSetTheThreshold) {
  TestHeap heap{kHundredRegions + "-Xmn24m -XX:SurvivorRatio=6"};
  const Local blobs{heap.mutator(), heap.new_blobs(1_MiB)};
  heap.collect_young();
  EXPECT_EQ(heap.last().tenuring_threshold, 15U);
  const Local more{heap.mutator(), heap.new_blobs(8_MiB)};
  heap.collect_young();
  EXPECT_EQ(heap.last().tenuring_threshold, 1U);
  EXPECT_EQ(heap.space(SpaceRole::kFrom).range.size(), 4_MiB);
  EXPECT_EQ(heap.space(SpaceRole::kEden).range.size(), 20_MiB);
}

Bytes committed(TestHeap& heap) { return heap.usage().young_capacity() + heap.usage().old_capacity(); }

TEST(G1HeapSize, GrowsWhilePausesTakeOverATenthOfTheTime) {
  const auto after_a_pause = [](const std::string& flags, double pause_ms) {
    PacedHeap heap{kG1 + "-Xms20m -Xmx70m " + flags, {.run_ms = 100, .pause_ms = pause_ms}};
    heap.fill_eden();
    return committed(heap);
  };
  EXPECT_EQ(after_a_pause("", 10), 20_MiB);
  EXPECT_EQ(after_a_pause("", 12), 30_MiB);
  EXPECT_EQ(after_a_pause("-XX:GCTimeRatio=19", 10), 30_MiB);
}

TEST(G1HeapSize, FollowsTheFreeRatiosAfterAFullCollection) {
  TestHeap heap{kG1 + "-Xms4m -Xmx200m -XX:MinHeapFreeRatio=50 -XX:MaxHeapFreeRatio=75 -XX:GCTimeRatio=0"};
  const Local small{heap.mutator(), heap.new_blob(3_MiB)};
  Local large{heap.mutator(), heap.new_blob(27_MiB)};
  heap.collect_full();
  EXPECT_EQ(committed(heap), 60_MiB);
  large.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(committed(heap), 12_MiB);
}

TEST(PausePredictor, LearnsSteadyRatesExactlyAndScalesThem) {
  g1::PausePredictor predictor;
  for (int pause = 0; pause < 50; ++pause) {
    predictor.learn({.eden = 100_MiB}, {.copied = 10_MiB, .seconds = 0.012, .card_seconds = 0.002});
    predictor.learn({.eden = 100_MiB, .old = 5_MiB},
                    {.copied = 15_MiB, .seconds = 0.032, .card_seconds = 0.01});
  }
  EXPECT_NEAR(predictor.seconds({.eden = 200_MiB}), 0.024, 1e-6);
  EXPECT_NEAR(predictor.seconds({.eden = 50_MiB, .old = 10_MiB}), 0.046, 1e-6);
}

TEST(PausePredictor, ErrsHighWhenPausesVary) {
  g1::PausePredictor predictor;
  for (int pause = 0; pause < 50; ++pause)
    predictor.learn({.eden = 100_MiB},
                    {.copied = 10_MiB, .seconds = pause % 2 == 0 ? 0.012 : 0.008, .card_seconds = 0});
  EXPECT_GT(predictor.seconds({.eden = 100_MiB}), 0.011);
}

TEST(G1HeapSize, GrowsByWhatAnEvacuationLacks) {
  for (const char* ageing :
       {"-XX:MaxTenuringThreshold=0", "-XX:MaxTenuringThreshold=3 -XX:SurvivorRatio=1"}) {
    G1Heap heap{std::string{"-Xms8m -XX:GCTimeRatio=0 "} + ageing};
    const Local list{heap.mutator(), heap.new_list(800'000)};
    EXPECT_TRUE(heap.is_list(list, 800'000));
    EXPECT_EQ(heap.journal().count("full"), 0);
    for (const CollectionEvent& young : heap.journal().collections(CollectionKind::kYoung))
      EXPECT_FALSE(young.promotion_failed);
  }
}

TEST(G1HeapSize, NeverShrinksIfAllOfItMayBeFree) {
  G1Heap heap{"-Xms8m -XX:MaxHeapFreeRatio=100"};
  heap.new_blob(40_MiB);
  heap.collect_full();
  EXPECT_GE(heap.usage().young_capacity() + heap.usage().old_capacity(), 40_MiB);
}

TEST(G1Nodes, PromotionGoesOnWhenOneNodeHasNoRegionLeft) {
  const DescribedMachine machine{"numa:2 pu:1"};
  G1Heap heap{"-Xms24m -Xmx24m -Xmn14m -XX:G1ReservePercent=0 -XX:+UseNUMA"};
  const Local list{heap.mutator(), heap.new_list(380'000)};
  heap.make_garbage(4_MiB);
  heap.collect_young();
  EXPECT_TRUE(heap.is_list(list, 380'000));
}

}  // namespace
}  // namespace gclab::test
