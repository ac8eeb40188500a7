// The permanent generation of the jdk7 dialect.
#include <gmock/gmock.h>

#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

const HeapOptions kJdk7{.dialect = Dialect::kJdk7};
const std::string kPermanentSizes = "-XX:PermSize=1m -XX:MaxPermSize=4m ";

/// A table of permanent blobs of 64 KiB.
Ref new_permanent_blobs(TestHeap& heap, Bytes total) {
  const Local table{heap.mutator(), heap.mutator().allocate_references(total / 64_KiB)};
  for (std::size_t index = 0; index < total / 64_KiB; ++index)
    heap.mutator().store(table, index, heap.new_permanent_blob(64_KiB));
  return table.get();
}

Bytes permanent_used(TestHeap& heap) { return heap.space(hotspot::kPermanent).used(); }
Bytes permanent_capacity(TestHeap& heap) { return heap.space(hotspot::kPermanent).range.size(); }

class PermanentGeneration : public testing::TestWithParam<std::string> {
 protected:
  TestHeap heap_{GetParam() + kSmall + kPermanentSizes, kJdk7};
  Mutator& mutator_ = heap_.mutator();
};
INSTANTIATE_TEST_SUITE_P(Each, PermanentGeneration, every_pair(), name_after_flags);

TEST_P(PermanentGeneration, LiesInTheHeapsReservationAndKeepsYoungObjectsAlive) {
  const Local type{mutator_, heap_.new_permanent_node(1)};
  EXPECT_TRUE(heap_.is_in(hotspot::kPermanent, type));
  EXPECT_EQ(heap_.space(hotspot::kPermanent).generation.end, heap_.space(SpaceRole::kOld).range.start);
  mutator_.store(type, kLeft, heap_.new_list(100));
  heap_.collect_young();
  heap_.collect_young();
  heap_.collect_full();
  EXPECT_TRUE(heap_.is_list(mutator_.load(type, kLeft), 100));
}

TEST_P(PermanentGeneration, IsCompactedWithinItselfUnderAnOldGenerationThatStaysPut) {
  Local dead{mutator_, new_permanent_blobs(heap_, 256_KiB)};
  const Local holder{mutator_, heap_.new_node(1)};
  mutator_.store(holder, kLeft, heap_.new_permanent_node(42));
  Local dead_wood{mutator_, heap_.new_blob(1_KiB)};
  const Local dense{mutator_, heap_.new_blobs(2_MiB)};
  mutator_.store(mutator_.load(holder, kLeft), kRight, dense);
  const std::uint32_t hash = mutator_.identity_hash(mutator_.load(holder, kLeft));
  const Local weak{mutator_, make_weak_reference(mutator_, mutator_.load(dead, 0))};
  heap_.collect_full();
  dead.set(Ref{});
  dead_wood.set(Ref{});

  heap_.collect_full();

  const Ref type = mutator_.load(holder, kLeft);
  EXPECT_EQ(type.address(), heap_.space(hotspot::kPermanent).range.start);
  EXPECT_EQ(permanent_used(heap_), heap_.node_type().size());
  EXPECT_EQ(heap_.value_of(type), 42);
  EXPECT_EQ(mutator_.load(type, kRight), dense.get());
  EXPECT_EQ(mutator_.identity_hash(type), hash);
  EXPECT_TRUE(is_cleared(mutator_, weak));
}

TEST_P(PermanentGeneration, CollectsItsGarbageWhenFull) {
  for (int done = 0; done < 200; ++done) heap_.new_permanent_blob(64_KiB);
  EXPECT_EQ(heap_.last().kind, CollectionKind::kFull);
  EXPECT_EQ(heap_.last().after.used(hotspot::kPermanent), 0_B);
}

TEST_P(PermanentGeneration, RunsOutByItselfOnceSoftReferencesHaveGone) {
  const Local soft{mutator_, make_soft_reference(mutator_, new_permanent_blobs(heap_, 2_MiB))};
  const Local held{mutator_, new_permanent_blobs(heap_, 4_MiB - 64_KiB)};
  EXPECT_TRUE(is_cleared(mutator_, soft));
  EXPECT_THAT([&] { heap_.new_permanent_blob(128_KiB); }, runs_out_of(Shortage::kPermanent));
  EXPECT_TRUE(heap_.new_blob(1_MiB));
}

TEST(PermanentPolicy, IsBlamedThoughTheSystemRefusedToGrowAnotherGeneration) {
  TestHeap heap{kSerial +
                    "-Xms16m -Xmx256m -Xmn2m -XX:PermSize=2m -XX:MaxPermSize=2m -XX:+CommitFailureALot "
                    "-XX:CommitFailureALotInterval=1",
                kJdk7};
  const Local crowd{heap.mutator(), heap.new_blob(12_MiB)};
  const Local kept{heap.mutator(), heap.new_permanent_blob(1536_KiB)};
  EXPECT_THAT([&] { heap.new_permanent_blob(1_MiB); }, runs_out_of(Shortage::kPermanent));
  EXPECT_GT(heap.heap().forced_paths().at("commit_failure"), 0U);
}

TEST_P(PermanentGeneration, GrowsForACriticalSectionAndNeverCollects) {
  const CriticalSection pinned{mutator_};
  const Local held{mutator_, new_permanent_blobs(heap_, 4_MiB)};
  EXPECT_THAT([&] { heap_.new_permanent_node(1); }, runs_out_of(Shortage::kCriticalSection));
  EXPECT_THAT(heap_.take_outline(), testing::IsEmpty());
}

TEST_P(PermanentGeneration, IsCollectedThoughAnotherThreadIsNearlyAlwaysInACriticalSection) {
  const std::jthread other{[&](const std::stop_token& stop) {
    Mutator mutator{heap_.heap()};
    while (!stop.stop_requested()) {
      const CriticalSection pinned{mutator};
      const BlockingRegion native{mutator};
      std::this_thread::yield();
    }
  }};
  EXPECT_NO_THROW(for (int done = 0; done < 500; ++done) heap_.new_permanent_blob(64_KiB));
}

TEST_P(PermanentGeneration, IsTheOldOneUnderJdk8) {
  const BlockingRegion aside{mutator_};
  TestHeap heap{GetParam() + kSmall};
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, heap.new_permanent_node(1)));
  for (int done = 0; done < 400; ++done) heap.new_permanent_blob(64_KiB);
}

TEST(PermanentPolicy, OverTenuredGrowsInStepsAndStagesAndShrinksAgain) {
  TestHeap heap{
      kSerial + kSmall + kPermanentSizes + "-XX:MinPermHeapExpansion=256k -XX:MaxPermHeapExpansion=1m",
      kJdk7};
  Local first{heap.mutator(), new_permanent_blobs(heap, 1_MiB + 64_KiB)};
  EXPECT_EQ(permanent_capacity(heap), 1_MiB + 256_KiB);
  Local second{heap.mutator(), new_permanent_blobs(heap, 1_MiB)};
  EXPECT_EQ(heap.last().after.capacity(hotspot::kPermanent), 2_MiB);
  EXPECT_THAT(heap.take_outline(), ElementsAre("full Permanent Generation Full"));

  EXPECT_THROW(heap.new_permanent_blob(2_MiB), OutOfMemory);
  first.set(Ref{});
  second.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(permanent_capacity(heap), 1_MiB);
}

TEST(PermanentPolicy, ElsewhereCollectsOnlyAtItsMaximumAndUnderJdk7sCauses) {
  const Outline parallel{"young Allocation Failure", "full Allocation Failure", "young Allocation Failure",
                         "full Allocation Failure"};
  const Outline cms{"full Permanent Generation Full", "full Last ditch collection"};
  const std::string sizes = kSmall + kPermanentSizes + "-XX:MaxPermHeapExpansion=1m";
  for (const auto& [collector, outline] : {std::pair{kParallel, parallel}, {kCms, cms}}) {
    TestHeap heap{collector + sizes, kJdk7};
    const Local held{heap.mutator(), new_permanent_blobs(heap, 4_MiB)};
    EXPECT_THROW(heap.new_permanent_node(1), OutOfMemory);
    EXPECT_EQ(heap.take_outline(), outline);
  }
}

const std::string kUnloading = "-XX:+CMSClassUnloadingEnabled ";

TEST(PermanentUnderCms, IsAllRootsWithoutClassUnloading) {
  CmsHeap heap{kExplicitCycles + kPermanentSizes, {}, kJdk7};
  Local type{heap.mutator(), heap.new_permanent_node(1)};
  heap.mutator().store(type, kLeft, heap.new_blob(1_MiB));
  type.set(Ref{});
  heap.collect_full();
  EXPECT_GE(heap.old_used(), 1_MiB);
  EXPECT_GT(permanent_used(heap), 0_B);
}

TEST(PermanentUnderCms, IsSweptByCyclesWithClassUnloadingAndItsHolesAreFilled) {
  CmsHeap heap{kExplicitCycles + kPermanentSizes + kUnloading, {}, kJdk7};
  const Local table{heap.mutator(), new_permanent_blobs(heap, 4_MiB)};
  const Ref last = heap.mutator().load(table, 62);
  heap.thin(table, 2);

  heap.collect_full();

  EXPECT_EQ(permanent_used(heap), 2_MiB);
  EXPECT_EQ(heap.mutator().load(table, 62), last);
  const Local more{heap.mutator(), new_permanent_blobs(heap, 2_MiB - 64_KiB)};
  EXPECT_EQ(heap.journal().count("full"), 0);
}

TEST(PermanentUnderCms, StartsACycleByItsOwnOccupancy) {
  for (const char* const limit : {"-XX:CMSInitiatingPermOccupancyFraction=60", "-XX:CMSTriggerPermRatio=0"}) {
    CmsHeap heap{kPermanentSizes + kUnloading + limit, {}, kJdk7};
    new_permanent_blobs(heap, 768_KiB);
    heap.collect_young();
    heap.await_cycles(1);
    EXPECT_STREQ(heap.journal().collections(hotspot::kInitialMark).at(0).trigger, "permanent_occupancy");
  }
}

TEST(PermanentUnderCms, IsSweptByAFullCollectionThatNeedNotCompact) {
  CmsHeap heap{kPermanentSizes + kUnloading +
                   "-XX:CMSFullGCsBeforeCompaction=5 -XX:CMSInitiatingPermOccupancyFraction=100",
               {},
               kJdk7};
  for (int blob = 0; blob < 5; ++blob) heap.new_permanent_blob(1_MiB - 64_KiB);
  EXPECT_TRUE(heap.journal().collections(CollectionKind::kFull).at(0).swept);
}

TEST(PermanentUnderCms, TakesObjectsWhilePrecleaningHoldsItsLock) {
  CmsHeap heap{kPermanentSizes + kUnloading +
                   "-XX:CMSInitiatingOccupancyFraction=0 -XX:CMSWaitDuration=1 "
                   "-XX:GCDelayWindows=card_taking -XX:-VerifyBeforeGC -XX:-VerifyAfterGC",
               {},
               kJdk7};
  const Local table{heap.mutator(), heap.mutator().allocate_references(1'000'000, 0)};
  heap.collect_young();
  std::size_t index = 0;
  const auto delays = [&] { return heap.heap().forced_paths().at("delay_card_taking"); };
  for (int value = 0; value % 100 != 0 || delays() < 10; ++value)
    heap.mutator().store(table, index = (index + 62'500) % 1'000'000, heap.new_permanent_node(7));
  EXPECT_EQ(heap.value_of(heap.mutator().load(table, index)), 7);
}

class PermanentDuringCycle : public testing::TestWithParam<cms::Stage> {};
INSTANTIATE_TEST_SUITE_P(Each, PermanentDuringCycle,
                         testing::Values(cms::Stage::kMark, cms::Stage::kPreclean, cms::Stage::kSweep,
                                         cms::Stage::kReset),
                         name_of_stage);

TEST_P(PermanentDuringCycle, KeepsWhatIsMadeOrMovedIntoItMeanwhile) {
  for (const bool interrupted : {false, true}) {
    Gate gate;
    CmsHeap heap{kPermanentSizes + kUnloading + "-XX:CMSInitiatingPermOccupancyFraction=0", gate.hooks(),
                 kJdk7};
    Mutator& mutator = heap.mutator();
    const Local early{mutator, heap.new_permanent_node(1)};
    const Local list{mutator, heap.new_list(2000)};
    Ref tail = list.get();
    while (mutator.load(tail, kLeft)) tail = mutator.load(tail, kLeft);
    const Local holder{mutator, tail};
    mutator.store(holder, kRight, heap.new_permanent_node(2));
    new_permanent_blobs(heap, 512_KiB);  // So that the sweep takes steps.
    heap.run_to(gate, GetParam());

    mutator.store(early, kLeft, mutator.load(holder, kRight));
    mutator.store(holder, kRight, Ref{});
    mutator.store(early, kRight, heap.new_permanent_node(3));
    interrupted ? heap.collect_full() : heap.collect_young();
    gate.open();
    heap.collect_young();
    heap.await_cycles(1);

    EXPECT_EQ(heap.value_of(mutator.load(early, kLeft)), 2);
    EXPECT_EQ(heap.value_of(mutator.load(early, kRight)), 3);
  }
}

}  // namespace
}  // namespace gclab::test
