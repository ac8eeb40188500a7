// When Shenandoah's cycles start, what they move and promote, and how mutators wait for them.
#include "support/shenandoah_heap.hpp"

namespace gclab::test {
namespace {

/// Runs no cycle unless it is asked to, or is short of memory.
const std::string kLazy = "-XX:ShenandoahInitFreeThreshold=0 -XX:ShenandoahMinFreeThreshold=0 ";

class StallReasons final : public EventSink {
 public:
  void on_stall(const StallEvent& stall) override {
    const std::string reason = stall.reason;
    if (reason != "Handshake" && (reasons.empty() || reasons.back() != reason)) reasons.push_back(reason);
  }
  Outline reasons;
};

/// Of a mutator that allocates the whole heap while marking makes no progress.
Outline waits_under(const std::string& flags) {
  StallReasons stalls;
  ShenandoahHeap heap{kAggressive + flags};
  heap.heap().subscribe(stalls);
  heap.run_to("mark");
  std::this_thread::sleep_for(std::chrono::milliseconds{40});
  while (heap.journal().count("degenerated") == 0) heap.new_blob(1_KiB);
  heap.heap().unsubscribe(stalls);
  EXPECT_EQ(heap.journal().count("full"), 0);
  return stalls.reasons;
}

TEST(Waiting, AMutatorIsPacedThenStalledAndOnlyThenGetsAPause) {
  EXPECT_EQ(waits_under("-XX:ShenandoahMaxStall=200"), (Outline{"Pacing", "Allocation Stall"}));
}

TEST(Waiting, FlagsTurnOffEitherWait) {
  EXPECT_EQ(waits_under("-XX:ShenandoahMaxStall=0"), Outline{"Pacing"});
  EXPECT_EQ(waits_under("-XX:ShenandoahMaxStall=0 -XX:-ShenandoahPacing"), Outline{});
  EXPECT_EQ(waits_under("-XX:ShenandoahMaxStall=0 -XX:ShenandoahPacingMaxDelay=0"), Outline{});
}

TEST(Waiting, AStallEndsWithTheOldGarbageFreedAndNoLongPause) {
  ShenandoahHeap heap{kLazy + "-XX:ShenandoahMaxStall=600000", nullptr};
  Local blobs{heap.mutator(), heap.new_blobs(10_MiB)};
  heap.collect_full();
  blobs.set(Ref{});

  blobs.set(heap.new_blobs(10_MiB));

  EXPECT_GE(heap.metric("old_markings"), 1);
  EXPECT_EQ(heap.journal().count("degenerated"), 0);
  EXPECT_EQ(heap.journal().count("full"), 1);
}

TEST(Waiting, MutatorsLeaveTheReserve) {
  const auto used_at_first_pause = [](const std::string& percent) {
    ShenandoahHeap heap{"-XX:ShenandoahGCMode=passive -XX:ShenandoahEvacReserve=" + percent, nullptr};
    while (heap.journal().count("degenerated") == 0) heap.new_blob(1_KiB);
    EXPECT_THAT(heap.journal().phases(), testing::IsEmpty());
    return heap.journal().collections({"degenerated"}).front().before.young_used();
  };
  EXPECT_EQ(used_at_first_pause("0"), 16_MiB);
  EXPECT_EQ(used_at_first_pause("25"), 12_MiB);
}

/// Allocates so much, and waits for the cycle that this must have made due. That is held in its marking.
void expect_due_after(ShenandoahHeap& heap, Bytes garbage) {
  heap.close_at("mark");
  const auto started = heap.journal().count("init-mark");
  heap.make_garbage(garbage);
  heap.await([&] { return heap.journal().count("init-mark") > started; });
}

void expect_idle_after(ShenandoahHeap& heap, Bytes garbage) {
  const auto started = heap.journal().count("init-mark");
  heap.make_garbage(garbage);
  const BlockingRegion waiting{heap.mutator()};
  std::this_thread::sleep_for(std::chrono::milliseconds{30});
  EXPECT_EQ(heap.journal().count("init-mark"), started);
}

void end_first_cycle(ShenandoahHeap& heap) {
  heap.close_at(nullptr);
  heap.await([&] { return heap.journal().count("cleanup") >= 1; });
}

TEST(Starting, TheFirstCycleHasAThresholdOfItsOwn) {
  ShenandoahHeap heap{"-XX:ShenandoahInitFreeThreshold=30 -XX:ShenandoahMinFreeThreshold=80", nullptr};
  expect_idle_after(heap, 10_MiB);
  expect_due_after(heap, 1_MiB + 512_KiB);
  end_first_cycle(heap);

  expect_due_after(heap, 4_MiB);
}

TEST(Starting, ACycleThatTookLongMakesTheNextStartEarlier) {
  ShenandoahHeap heap{"-XX:ShenandoahInitFreeThreshold=70 -XX:ShenandoahMinFreeThreshold=0", nullptr};
  const auto start = std::chrono::steady_clock::now();
  expect_due_after(heap, 5_MiB + 512_KiB);
  std::this_thread::sleep_for(10 * (std::chrono::steady_clock::now() - start));
  end_first_cycle(heap);

  expect_due_after(heap, 8_MiB);
}

/// The MiB that a cycle copies, of 4 that are half live and about 7 that are dead.
double copied_under(const std::string& flags) {
  ShenandoahHeap heap{
      kLazy + "-XX:ShenandoahInitFreeThreshold=30 -XX:ShenandoahImmediateThreshold=100 " + flags, nullptr};
  const Local blobs{heap.mutator(), heap.new_blobs(4_MiB)};
  heap.thin(blobs, 2);
  expect_due_after(heap, 7_MiB + 512_KiB);
  end_first_cycle(heap);
  return heap.metric("copied") / real(1_MiB);
}

TEST(Choosing, OnlyRegionsWithEnoughGarbageAreEvacuated) {
  EXPECT_NEAR(copied_under("-XX:ShenandoahGarbageThreshold=40"), 2, 0.2);
  EXPECT_NEAR(copied_under("-XX:ShenandoahGarbageThreshold=60"), 0, 0.2);
}

TEST(Choosing, NothingIsEvacuatedIfMostGarbageCameFree) {
  EXPECT_NEAR(copied_under("-XX:ShenandoahImmediateThreshold=95"), 2, 0.2);
  EXPECT_EQ(copied_under("-XX:ShenandoahImmediateThreshold=50"), 0);
}

TEST(Choosing, OldRegionsHaveAThresholdOfTheirOwn) {
  const auto mixed_under = [](const std::string& percent) {
    ShenandoahHeap heap{kLazy + "-XX:MaxTenuringThreshold=0 -XX:ShenandoahOldGarbageThreshold=" + percent,
                        nullptr};
    const Local blobs{heap.mutator(), heap.new_blobs(6_MiB)};
    heap.collect_young();
    heap.thin(blobs, 2);
    heap.collect_young();  // The old generation has grown, so this starts marking it.
    heap.await([&] { return heap.journal().count("sweep-old") == 1; });
    heap.collect_young();
    return heap.metric("mixed_cycles");
  };
  EXPECT_EQ(mixed_under("40"), 1);
  EXPECT_EQ(mixed_under("60"), 0);
}

TEST(Promoting, DenseRegionsBecomeOldWhereTheyAreAtTheThreshold) {
  ShenandoahHeap heap{kLazy + "-XX:MaxTenuringThreshold=2", nullptr};
  const Local blobs{heap.mutator(), heap.new_blobs(2_MiB)};
  const Ref blob = heap.mutator().load(blobs, 1000);
  heap.collect_young();
  heap.collect_young();
  EXPECT_EQ(heap.metric("promoted_in_place"), 0);

  heap.collect_young();

  EXPECT_GE(heap.metric("promoted_in_place"), real(1_MiB));
  EXPECT_EQ(heap.mutator().load(blobs, 1000), blob);
}

TEST(Promoting, NothingBecomesOldWithOneGeneration) {
  ShenandoahHeap heap{kAggressive + "-XX:ShenandoahGCMode=satb"};
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.collect_full();
  heap.run_cycles(3);
  EXPECT_EQ(heap.usage().old_used(), 0_B);
  EXPECT_TRUE(heap.is_list(list, 1000));
}

TEST(Requesting, AConcurrentCollectionFreesOldGarbageWithNoFullOne) {
  ShenandoahHeap heap{kLazy + kExplicitCycles + "-XX:MaxTenuringThreshold=0 -XX:ConcGCThreads=3", nullptr};
  Local blobs{heap.mutator(), heap.new_blobs(3_MiB)};
  heap.collect_full();
  ASSERT_GE(heap.usage().old_used(), 3_MiB);
  heap.thin(blobs, 3);

  heap.collect_full();

  EXPECT_LT(heap.usage().old_used(), 1_MiB + 256_KiB);
  EXPECT_EQ(heap.journal().count("full") + heap.journal().count("degenerated"), 0);
}

TEST(Sampling, TotalsAddUpWhileRegionsAreFreed) {
  ShenandoahHeap heap{kAggressive + "-XX:-VerifyBeforeGC -XX:-VerifyAfterGC", nullptr};
  const Local blobs{heap.mutator(), heap.new_blobs(2_MiB)};
  while (heap.metric("mixed_cycles") < 3) {
    heap.make_garbage(16_KiB);
    const HeapUsage usage = heap.usage();
    ASSERT_EQ(usage.young_capacity() + usage.old_capacity(), 16_MiB);
    ASSERT_LE(usage.young_used(), usage.young_capacity());
    ASSERT_GE(usage.young_used() + usage.old_used(), 2_MiB);
  }
}

TEST(RegionSizing, FollowsTheHeapUnlessItIsGiven) {
  const Registry registry = builtin_collectors();
  const auto size_under = [&](const std::string& flags) {
    return registry.size(registry.flags(Dialect::kJdk8, split_flags("-XX:+UseShenandoahGC " + flags)))
        .region_size;
  };
  EXPECT_EQ(size_under("-Xmx64m"), 256_KiB);
  EXPECT_EQ(size_under("-Xmx6g"), 2_MiB);
  EXPECT_EQ(size_under("-Xmx200g"), 32_MiB);
  EXPECT_EQ(size_under("-Xmx64m -XX:ShenandoahRegionSize=3m"), 2_MiB);
  EXPECT_EQ(size_under("-Xmx64m -XX:ShenandoahRegionSize=32m"), 8_MiB);
}

}  // namespace
}  // namespace gclab::test
