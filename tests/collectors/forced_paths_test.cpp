// Each forced path runs, does what it says, and loses nothing.
#include <gmock/gmock.h>

#include "support/cms_heap.hpp"
#include "support/g1_heap.hpp"

namespace gclab::test {
namespace {

constexpr std::uint64_t kZapped = 0xBAADBABE'BAADBABE;
const std::string kTinyG1 = "-XX:+UseG1GC -XX:ParallelGCThreads=2 ";

std::uint64_t times_forced(TestHeap& heap, const std::string& path) {
  return heap.heap().forced_paths().at(path);
}

[[gnu::no_sanitize_address]] std::uint64_t word_at(Address address) { return *address.as<std::uint64_t>(); }

std::uint64_t overflow_pushes(const CollectionEvent& collection) {
  std::uint64_t sum = 0;
  for (const WorkerFigures& worker : collection.workers) sum += worker.overflow_pushes;
  return sum;
}

/// Too shallow for a stack to overflow by itself.
// NOLINTNEXTLINE(misc-no-recursion)
Ref new_full_tree(TestHeap& heap, int depth) {
  const Local node{heap.mutator(), heap.new_node(depth)};
  for (std::size_t side = 0; side < 2 && depth > 0; ++side)
    heap.mutator().store(node, side, new_full_tree(heap, depth - 1));
  return node.get();
}

class Forced : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, Forced, testing::Values(kSerial, kParallel, kCms, kTinyG1),
                         name_after_flags);

TEST_P(Forced, NothingIsByDefault) {
  EXPECT_THAT(TestHeap{GetParam() + kSmall}.heap().forced_paths(), testing::IsEmpty());
}

TEST_P(Forced, AYoungCollectionComesOnceInSoManyAllocations) {
  TestHeap heap{GetParam() + kSmall + "-XX:+ScavengeALot -XX:ScavengeALotInterval=10"};
  const Local list{heap.mutator(), heap.new_list(39)};
  EXPECT_EQ(heap.take_outline(), Outline(3, "young ScavengeAlot"));
  EXPECT_EQ(times_forced(heap, "scavenge"), 3U);
  EXPECT_TRUE(heap.is_list(list, 39));
}

TEST_P(Forced, SoDoesAFullOneWhateverTheFlagsOnExplicitOnes) {
  TestHeap heap{GetParam() + kSmall + kExplicitCycles +
                "-XX:+FullGCALot -XX:FullGCALotInterval=20 -XX:+DisableExplicitGC -XX:-ScavengeBeforeFullGC"};
  const Local list{heap.mutator(), heap.new_list(40)};
  EXPECT_EQ(heap.take_outline(), Outline(2, "full FullGCAlot"));
  EXPECT_EQ(times_forced(heap, "full_collection"), 2U);
  EXPECT_TRUE(heap.is_list(list, 40));
}

TEST_P(Forced, ACollectionWaitsForACriticalSection) {
  TestHeap heap{GetParam() + kSmall + "-XX:+ScavengeALot"};
  {
    const CriticalSection critical{heap.mutator()};
    const Ref first = heap.new_node(7);
    heap.new_list(5);
    EXPECT_EQ(heap.value_of(first), 7);
  }
  EXPECT_EQ(heap.take_outline(), Outline{"young GCLocker Initiated GC"});
}

TEST_P(Forced, CopiesFailInOneOfSoManyCollections) {
  TestHeap heap{GetParam() + kSmall +
                "-XX:MaxTenuringThreshold=0 -XX:+PromotionFailureALot -XX:PromotionFailureALotCount=100 "
                "-XX:PromotionFailureALotInterval=2 -XX:+G1EvacuationFailureALot "
                "-XX:G1EvacuationFailureALotCount=100 -XX:G1EvacuationFailureALotInterval=2"};
  for (int round = 1; round <= 4; ++round) {
    const Local list{heap.mutator(), heap.new_list(1000)};
    heap.collect_young();
    EXPECT_EQ(heap.recorder().collections.front().promotion_failed, round % 2 == 0);
    EXPECT_TRUE(heap.is_list(list, 1000));
    heap.take_outline();
  }
  const bool has_regions = GetParam() == kTinyG1;
  EXPECT_EQ(times_forced(heap, "promotion_failure"), has_regions ? 0U : 20U);
  EXPECT_EQ(times_forced(heap, "evacuation_failure"), has_regions ? 20U : 0U);
}

TEST_P(Forced, StacksOverflowInCopyingOrInMarking) {
  for (const bool in_copying : {true, false}) {
    TestHeap heap{GetParam() + kSmall + "-XX:-ScavengeBeforeFullGC " +
                  (in_copying ? "-XX:+ParGCWorkQueueOverflowALot -XX:ParGCWorkQueueOverflowInterval=1"
                              : "-XX:+CMSMarkStackOverflowALot -XX:CMSMarkStackOverflowInterval=1")};
    const Local tree{heap.mutator(), new_full_tree(heap, 12)};
    heap.collect_young();
    EXPECT_EQ(overflow_pushes(heap.last()) > 0, in_copying);
    heap.collect_full();
    EXPECT_EQ(overflow_pushes(heap.last()) > 0, !in_copying);
    EXPECT_EQ(heap.last().objects(), 8191U);
    EXPECT_GT(times_forced(heap, in_copying ? "queue_overflow" : "mark_stack_overflow"), 0U);
  }
}

TEST_P(Forced, AHeapThatIsRefusedAllGrowthRunsOutOfMemoryAndRecovers) {
  TestHeap heap{GetParam() + "-Xms8m -Xmx64m -XX:+CommitFailureALot -XX:CommitFailureALotInterval=1"};
  EXPECT_THAT([&] { heap.new_blobs(16_MiB); }, runs_out_of(Shortage::kSystem));
  EXPECT_GT(times_forced(heap, "commit_failure"), 0U);
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.collect_full();
  EXPECT_TRUE(heap.is_list(list, 1000));
  EXPECT_LE(heap.usage().young_capacity() + heap.usage().old_capacity(), 8_MiB);
}

TEST_P(Forced, WhatACollectionFreesIsZappedAndThenUsedAgain) {
  TestHeap heap{GetParam() + kSmall + "-XX:+ZapUnusedHeapArea"};
  const Local moved{heap.mutator(), heap.new_node(1)};
  const Address young = moved.get().address();
  heap.collect_young();
  EXPECT_EQ(word_at(young), kZapped);

  Local dying{heap.mutator(), heap.new_blobs(2_MiB)};
  heap.collect_full();
  const Address old = heap.mutator().load(dying, 2047).address();
  dying.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(word_at(old), kZapped);
  EXPECT_GT(times_forced(heap, "zap"), 0U);

  const Local list{heap.mutator(), heap.new_list(1000)};
  EXPECT_TRUE(heap.is_list(list, 1000));
  EXPECT_EQ(heap.value_of(moved), 1);
}

/// Returns where an old blob lay that has died between two live ones.
Address kill_an_old_blob(ConcurrentHeap& heap, Local& blobs) {
  blobs.set(heap.new_blobs_of(1_KiB, 3));
  heap.collect_young();
  const Address dead = heap.mutator().load(blobs, 1).address();
  heap.mutator().store(blobs, 1, Ref{});
  heap.collect_full();
  return dead;
}

TEST(ForcedZap, ReachesWhatACycleSweepsOrScrubs) {
  const std::string flags = kExplicitCycles + "-XX:+ZapUnusedHeapArea -XX:MaxTenuringThreshold=0";
  CmsHeap cms{flags};
  Local swept{cms.mutator()};
  EXPECT_EQ(word_at(kill_an_old_blob(cms, swept) + 512_B), kZapped);
  G1Heap g1{flags};
  Local scrubbed{g1.mutator()};
  EXPECT_EQ(word_at(kill_an_old_blob(g1, scrubbed) + 512_B), kZapped);
}

#if defined(GCLAB_ASAN)
TEST(ForcedZapDeathTest, AddressSanitizerReportsAStaleRef) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  TestHeap heap{kSerial + kSmall + "-XX:+ZapUnusedHeapArea"};
  const Ref stale = heap.new_node(1);
  heap.collect_young();
  heap.collect_young();
  EXPECT_DEATH(heap.value_of(stale), "use-after-poison");
}
#endif

TEST(ForcedDelays, HoldUpThreadsAtEveryWindow) {
  const std::string flags =
      kCycleAfterEachPause + "-Xms9m -XX:GCDelayWindows=all -XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";
  std::map<std::string, std::uint64_t> delays;
  const auto some_window_is_untried = [&] {
    return delays.empty() ||
           std::ranges::any_of(delays, [](const auto& window) { return window.second == 0; });
  };
  for (int seed = 0; seed < 100 && some_window_is_untried(); ++seed) {
    Gate gate;
    CmsHeap heap{flags + "-XX:GCDelaySeed=" + std::to_string(seed), gate.hooks()};
    const Local tree{heap.mutator(), new_full_tree(heap, 13)};
    const Local blobs{heap.mutator(), heap.new_blobs(7_MiB)};
    heap.collect_full();
    heap.run_to(gate, cms::Stage::kMark);
    for (std::size_t index = 0; index < 7000; index += 100) heap.mutator().store(blobs, index, tree);
    const std::ptrdiff_t cycles = heap.journal().count("reset");
    gate.open();
    heap.await_cycles(cycles + 1);
    for (const auto& [name, count] : heap.heap().forced_paths()) delays[name] += count;
  }
  EXPECT_THAT(delays,
              testing::AllOf(testing::SizeIs(12), testing::Each(testing::Pair(testing::_, testing::Gt(0U)))));
}

TEST(ForcedDelays, FollowTheSeedAtTheWindowsThatAreNamed) {
  const auto delays_with = [](const std::string& seed) {
    TestHeap heap{kSerial + kSmall + "-XX:GCDelayWindows=Store,allocation -XX:GCDelaySeed=" + seed};
    heap.new_list(100'000);
    return heap.heap().forced_paths();
  };
  EXPECT_THAT(delays_with("5"),
              testing::ElementsAre(testing::Key("delay_allocation"), testing::Key("delay_store")));
  EXPECT_EQ(delays_with("5"), delays_with("5"));
  EXPECT_NE(delays_with("5"), delays_with("6"));
}

TEST(ForcedDelays, AnUnknownWindowIsRefusedWithTheKnownOnes) {
  EXPECT_THAT([] { TestHeap{kSerial + "-XX:GCDelayWindows=store,steeling"}; },
              testing::ThrowsMessage<ConfigError>(
                  testing::HasSubstr(R"(no window "steeling"; choose from all, allocation)")));
}

}  // namespace
}  // namespace gclab::test
