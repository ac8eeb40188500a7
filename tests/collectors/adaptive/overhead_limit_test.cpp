// The GC overhead limit, on a clock that the tests set.
#include <gmock/gmock.h>

#include "support/paced_heap.hpp"

namespace gclab::test {
namespace {

constexpr Pace kThrashing{.run_ms = 1, .pause_ms = 99};

/// Has all but about 1% of eden and of the old generation live.
class CrowdedHeap : public PacedHeap {
 public:
  CrowdedHeap(const std::string& flags, const Pace& pace)
      : PacedHeap{
            "-Xms16m -Xmx16m -Xmn8m -XX:SurvivorRatio=6 -XX:-UseTLAB -XX:-ScavengeBeforeFullGC "
            "-XX:-VerifyBeforeGC " +
                flags,
            pace} {
    old_.set(new_blob(8_MiB - 4_KiB));
    young_.set(new_blob(6_MiB - 64_KiB));
    heap().subscribe(full_count_);
  }
  ~CrowdedHeap() { heap().unsubscribe(full_count_); }

  /// The full collections that so much garbage causes, up to any failure. It fits in no space but eden.
  std::pair<std::size_t, std::optional<Shortage>> churn(int blobs = 40) {
    std::optional<Shortage> shortage;
    const std::size_t before = full_count_.count;
    try {
      while (blobs-- > 0) new_blob(48_KiB);
    } catch (const OutOfMemory& error) {
      shortage = error.shortage();
    }
    return {full_count_.count - before, shortage};
  }

  void let_go() { old_.set(Ref{}); }

 private:
  struct FullCount final : EventSink {
    void on_pause(const PauseEvent& pause) override {
      count += std::ranges::count(pause.collections, CollectionKind::kFull, &CollectionEvent::kind);
    }
    std::atomic<std::size_t> count{0};
  };

  FullCount full_count_;
  Local old_{mutator()};
  Local young_{mutator()};
};

using testing::_;
using testing::Pair;

TEST(OverheadLimit, FailsTheAllocationAtTheFifthStrikeThoughItWouldFit) {
  CrowdedHeap heap{kParallel, kThrashing};
  EXPECT_THAT(heap.churn(), Pair(5, Shortage::kOverheadLimit));
  EXPECT_THAT(heap.churn(), Pair(5, Shortage::kOverheadLimit));
}

TEST(OverheadLimit, ClearsSoftReferencesBeforeTheLastStrike) {
  CrowdedHeap heap{kParallel + "-XX:SoftRefLRUPolicyMSPerMB=1000000", kThrashing};
  const Local soft{heap.mutator(), make_soft_reference(heap.mutator(), heap.new_node(1))};
  ASSERT_THAT(heap.churn(5), Pair(4, std::nullopt));
  EXPECT_FALSE(is_cleared(heap.mutator(), soft));
  heap.churn(1);
  EXPECT_TRUE(is_cleared(heap.mutator(), soft));
}

TEST(OverheadLimit, IgnoresExplicitCollections) {
  CrowdedHeap heap{kParallel, kThrashing};
  for (int done = 0; done < 10; ++done) heap.collect_full();
  EXPECT_THAT(heap.churn(5), Pair(4, std::nullopt));
}

TEST(OverheadLimit, ForgetsASeriesOnceACollectionFreesRoom) {
  CrowdedHeap heap{kParallel, kThrashing};
  ASSERT_THAT(heap.churn(5), Pair(4, std::nullopt));
  heap.let_go();
  EXPECT_THAT(heap.churn(400), Pair(_, std::nullopt));
}

TEST(OverheadLimit, NeedsBothTheTimeAndTheLackOfRoom) {
  constexpr Pace kBusy{.run_ms = 25, .pause_ms = 75};
  EXPECT_THAT((CrowdedHeap{kParallel, kBusy}.churn()), Pair(39, std::nullopt));
  EXPECT_THAT((CrowdedHeap{kParallel + "-XX:GCTimeLimit=70", kBusy}.churn()),
              Pair(5, Shortage::kOverheadLimit));
  EXPECT_THAT((CrowdedHeap{kParallel + "-XX:GCHeapFreeLimit=1", kThrashing}.churn()), Pair(39, std::nullopt));
}

TEST(OverheadLimit, AppliesOnlyToAdaptiveParallelAndToCms) {
  for (const std::string& flags :
       {kParallel + "-XX:-UseGCOverheadLimit", kParallel + "-XX:-UseAdaptiveSizePolicy", kSerial, kParNew})
    EXPECT_THAT((CrowdedHeap{flags, kThrashing}.churn()), Pair(_, std::nullopt)) << flags;
  EXPECT_THAT((CrowdedHeap{kCms, kThrashing}.churn()), Pair(_, Shortage::kOverheadLimit));
}

}  // namespace
}  // namespace gclab::test
