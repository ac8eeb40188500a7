// Concurrent marking: what starts it, what it keeps, and what may interrupt it.
#include <gmock/gmock.h>

#include "support/g1_heap.hpp"

namespace gclab::test {
namespace {

using g1::Stage;
using testing::ElementsAre;

/// For kExplicitCycles.
class GatedHeap : public StageGate<Stage>, public G1Heap {
 public:
  explicit GatedHeap(const std::string& flags = "") : G1Heap{flags, {.between_steps = between_steps()}} {}
  ~GatedHeap() { open(); }

  /// From another thread, since the request waits for the cycle.
  void start_cycle_and_hold_at(Stage stage) {
    close_at(stage);
    requester_ = std::jthread{[this] { Mutator{heap()}.collect(); }};
    await([&] { return is_holding(stage); });
  }
  void finish_cycle() {
    open();
    const BlockingRegion waiting{mutator()};
    requester_.join();
  }

 private:
  std::jthread requester_;
};

TEST(G1Cycle, RunsItsPhasesInOrderAndFreesEmptyRegionsAtTheCleanup) {
  G1Heap heap{kExplicitCycles};
  heap.new_sparse_regions(4, 1);
  heap.collect_full();
  EXPECT_THAT(heap.journal().outline(), ElementsAre("young", "young", "root-region-scan", "mark", "remark",
                                                    "scrub", "cleanup", "rebuild"));
  EXPECT_EQ(heap.regions().old, 0U);
}

TEST(G1Cycle, StartsInThePauseAfterTheOneThatPassedTheThreshold) {
  G1Heap heap{"-XX:InitiatingHeapOccupancyPercent=10"};
  const Local below{heap.mutator(), heap.new_sparse_regions(5, 1)};
  heap.collect_young();
  const Local above{heap.mutator(), heap.new_sparse_regions(2, 1)};
  heap.collect_young();
  std::vector<std::string> triggers;
  for (const CollectionEvent& young : heap.journal().collections(CollectionKind::kYoung))
    triggers.emplace_back(young.trigger != nullptr ? young.trigger : "");
  EXPECT_THAT(triggers, ElementsAre("", "", "", "occupancy"));
}

TEST(G1Cycle, StartsBeforeAHumongousAllocationThatWouldPassTheThreshold) {
  G1Heap heap{"-XX:InitiatingHeapOccupancyPercent=50"};
  heap.new_blob(32_MiB);
  EXPECT_TRUE(heap.journal().outline().empty());
  heap.new_blob(1_MiB);
  const CollectionEvent young = heap.journal().collections(CollectionKind::kYoung).at(0);
  EXPECT_EQ(young.cause, hotspot::kHumongousAllocation);
  EXPECT_STREQ(young.trigger, "humongous_allocation");
}

TEST(G1Cycle, ClearsWeakReferencesToOldObjectsButNotOneThatWasReadMeanwhile) {
  GatedHeap heap{kExplicitCycles};
  Mutator& mutator = heap.mutator();
  const Local long_to_mark{mutator, heap.new_list(5000)};
  const Local unread{mutator, make_weak_reference(mutator, heap.new_node(1))};
  const Local read{mutator, make_weak_reference(mutator, heap.new_list(3))};
  const Local key{mutator, heap.new_node(2)};
  Local ephemeron{mutator, make_ephemeron(mutator, key, heap.new_list(4))};
  heap.start_cycle_and_hold_at(Stage::kMark);
  const Local target{mutator, referent(mutator, read)};
  heap.finish_cycle();
  EXPECT_TRUE(is_cleared(mutator, unread));
  EXPECT_EQ(referent(mutator, read), target.get());
  EXPECT_TRUE(heap.is_list(target, 3));
  EXPECT_TRUE(heap.is_list(ephemeron_value(mutator, ephemeron), 4));
}

TEST(G1Cycle, HearsOfTheStoresOfAMutatorThatLeavesAndOfAnOperation) {
  class Cut final : public VmOperation {
   public:
    Cut(const Global& from, Global& to) : from_{from}, to_{to} {}
    void run(const ObjectAccess& objects) override {
      to_.set(objects.load(from_, kLeft));
      objects.store(from_, kLeft, Ref{});
    }

   private:
    const Global& from_;
    Global& to_;
  };

  GatedHeap heap{kExplicitCycles};
  const Local list{heap.mutator(), heap.new_list(5000)};
  heap.start_cycle_and_hold_at(Stage::kMark);
  std::array tails{Global{heap.heap()}, Global{heap.heap()}};
  Global cut_at{heap.heap()};
  const auto walk = [&](std::int64_t steps) {
    for (cut_at.set(list); steps > 0; --steps) cut_at.set(heap.mutator().load(cut_at, kLeft));
  };
  walk(4500);
  Cut cut{cut_at, tails[0]};
  heap.mutator().execute(cut);
  walk(4000);
  {
    const BlockingRegion waiting{heap.mutator()};
    const Mutator other{heap.heap()};
    Cut{cut_at, tails[1]}.run(other);
  }
  cut_at.set(Ref{});
  heap.finish_cycle();
  EXPECT_EQ(heap.value_of(tails[0]), 4501);
  EXPECT_EQ(heap.value_of(tails[1]), 4001);
}

TEST(SnapshotLog, DoesNotGrowWithStoresOverWhatIsMarked) {
  TestHeap heap{kQuietG1};
  const Local holder{heap.mutator(), heap.new_list(2)};
  const Ref second = heap.mutator().load(holder, kLeft);
  const Barrier& own = detail::Internals::runtime(heap.heap()).mutators.barrier();
  Zones{own}.change(Span::of(align_down(second.address(), Zones::kSize), Zones::kSize), Zones::kInSnapshot);
  for (const bool marked : {true, false}) {
    SnapshotLog log{[=](Ref) { return marked; }};
    const ObjectAccess access{detail::Internals::runtime(heap.heap()).context.memory.format(),
                              {.zones = own.zones, .snapshot_log = &log}};
    for (std::size_t store = 0; store < 10 * SnapshotLog::kBufferSize; ++store)
      access.store(holder, kLeft, second);
    EXPECT_EQ(log.count(), marked ? 0U : 10U);
  }
}

class G1Stage : public testing::TestWithParam<Stage> {
 protected:
  /// Several steps' worth of survivors, and of old objects both live and dead.
  void SetUp() override {
    old_.set(heap_.new_sparse_regions(6, 3));
    heap_.collect_young();
    young_.set(heap_.new_list(20'000));
    heap_.start_cycle_and_hold_at(GetParam());
  }
  void TearDown() override {
    heap_.run_mixed_collections();
    heap_.collect_full();
    EXPECT_TRUE(heap_.is_list(young_, 20'000));
    EXPECT_EQ(Mutator::size(heap_.mutator().load(old_, 1533)), 4_KiB);
  }

  GatedHeap heap_{kExplicitCycles + "-XX:MaxTenuringThreshold=1"};
  Local old_{heap_.mutator()};
  Local young_{heap_.mutator()};
};

std::string name_of_g1_stage(const testing::TestParamInfo<Stage>& info) {
  constexpr std::array kNames{"Idle", "RootRegions", "Mark", "Scrub", "Rebuild"};
  return kNames.at(static_cast<std::size_t>(info.param));
}
INSTANTIATE_TEST_SUITE_P(Each, G1Stage,
                         testing::Values(Stage::kRootRegions, Stage::kMark, Stage::kScrub, Stage::kRebuild),
                         name_of_g1_stage);

TEST_P(G1Stage, GoesOnAfterYoungCollectionsThatFreeNewArrays) {
  heap_.new_blob(2_MiB);
  heap_.make_garbage(20_MiB);
  EXPECT_EQ(heap_.regions().humongous, 0U);
  heap_.finish_cycle();
  EXPECT_EQ(heap_.journal().count("rebuild"), 1);
}

TEST_P(G1Stage, IsAbandonedForAFullCollection) {
  EXPECT_THROW(heap_.new_blob(63_MiB), OutOfMemory);
  heap_.finish_cycle();
  EXPECT_TRUE(heap_.journal().collections(CollectionKind::kFull).at(0).interrupted_cycle);
  EXPECT_EQ(heap_.journal().count("rebuild"), 0);
}

TEST_P(G1Stage, IsAbandonedForAnotherRequestWhoseCycleServesBoth) {
  std::jthread second{[&] { Mutator{heap_.heap()}.collect(); }};
  heap_.await([&] { return heap_.journal().count("young") == 4; });
  heap_.finish_cycle();
  const BlockingRegion waiting{heap_.mutator()};
  second.join();
  EXPECT_EQ(heap_.journal().count("rebuild"), 1);
}

TEST(G1Cycle, StartsFromThousandsOfRoots) {
  G1Heap heap{kExplicitCycles};
  std::vector<Global> roots;
  roots.reserve(20'000);
  for (int value = 0; value < 20'000; ++value) roots.emplace_back(heap.mutator(), heap.new_node(value));
  heap.collect_full();
  heap.run_mixed_collections();
  for (int value = 0; value < 20'000; ++value) ASSERT_EQ(heap.value_of(roots[value]), value);
}

TEST(G1Cycle, CatchesUpWithALongLogBeforeTheRemark) {
  constexpr std::size_t kNodes = 100 * SnapshotLog::kBufferSize;
  GatedHeap heap{kExplicitCycles};
  Mutator& mutator = heap.mutator();
  const Local old{mutator, mutator.allocate_references(kNodes)};
  for (std::size_t index = 0; index < kNodes; ++index) mutator.store(old, index, heap.new_node(7));
  heap.start_cycle_and_hold_at(Stage::kMark);
  const Local unscanned{mutator, mutator.allocate_references(kNodes)};
  for (std::size_t index = 0; index < kNodes; ++index) {
    mutator.store(unscanned, index, mutator.load(old, index));
    mutator.store(old, index, Ref{});
  }
  heap.finish_cycle();
  EXPECT_LT(heap.journal().collections(hotspot::kRemark).at(0).objects(), kNodes / 10);
  EXPECT_EQ(heap.value_of(mutator.load(unscanned, kNodes - 1)), 7);
}

TEST(G1Cycle, LetsNoArrayBeReclaimedEagerlyWhileItsCardsAreYetToBeFound) {
  for (const bool is_abandoned : {false, true}) {
    GatedHeap heap{kExplicitCycles};
    Mutator& mutator = heap.mutator();
    const Local ballast{mutator, heap.new_sparse_regions(3, 1)};
    const Local holders{mutator, mutator.allocate_references(1000)};
    mutator.store(holders, 0, heap.new_blob(2_MiB));
    for (std::size_t index = 1; index < 1000; ++index)
      mutator.store(holders, index, mutator.load(holders, 0));
    // So many references make it popular, and its cards are forgotten.
    for (int round = 0; round < 3; ++round) heap.collect_young();
    heap.start_cycle_and_hold_at(Stage::kRebuild);
    heap.collect_young();
    if (is_abandoned) {
      EXPECT_THROW(heap.new_blob(63_MiB), OutOfMemory);
    }
    heap.finish_cycle();
    heap.collect_young();
    EXPECT_EQ(heap.regions().humongous, 2U);
  }
}

}  // namespace
}  // namespace gclab::test
