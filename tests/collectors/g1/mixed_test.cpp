// Mixed collections, their remembered sets, and evacuations that fail.
#include <gmock/gmock.h>

#include "support/g1_heap.hpp"

namespace gclab::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

/// After a cycle over 25 old regions, of which 24 or so are a quarter live.
std::vector<std::size_t> mixed_collections(const std::string& flags) {
  G1Heap heap{kExplicitCycles +
              "-XX:ParallelGCThreads=1 -XX:G1HeapWastePercent=0 -XX:MaxGCPauseMillis=1000000 " + flags};
  const Local blobs{heap.mutator(), heap.new_sparse_regions(24, 4)};
  heap.collect_full();
  return heap.run_mixed_collections();
}

TEST(Mixed, TakesUpToATenthOfTheHeapEachTime) {
  EXPECT_THAT(mixed_collections(""), ElementsAre(7, 7, 7, 3));
  EXPECT_THAT(mixed_collections("-XX:G1OldCSetRegionThresholdPercent=25"), ElementsAre(16, 8));
}

TEST(Mixed, TakesItsShareOfTheCountTargetWhateverThePauseGoal) {
  EXPECT_THAT(mixed_collections("-XX:MaxGCPauseMillis=0"), Each(3));
  EXPECT_THAT(mixed_collections("-XX:MaxGCPauseMillis=0 -XX:G1MixedGCCountTarget=2"), ElementsAre(12, 12));
}

TEST(Mixed, LeavesFullRegionsAndTheWasteThatIsAllowed) {
  EXPECT_THAT(mixed_collections("-XX:G1MixedGCLiveThresholdPercent=20"), IsEmpty());
  EXPECT_THAT(mixed_collections("-XX:G1HeapWastePercent=10"), ElementsAre(7, 7, 2));
  EXPECT_THAT(mixed_collections("-XX:G1HeapWastePercent=100"), ElementsAre(3));
}

TEST(Mixed, TakesTheMostGarbageFirst) {
  G1Heap heap{kExplicitCycles + "-XX:ParallelGCThreads=1 -XX:MaxGCPauseMillis=0"};
  const Local fuller{heap.mutator(), heap.new_sparse_regions(8, 2)};
  const Local emptier{heap.mutator(), heap.new_sparse_regions(8, 16)};
  heap.collect_full();
  heap.run_mixed_collections();
  std::vector<std::uint64_t> copied;
  for (const CollectionEvent& mixed : heap.journal().collections(hotspot::kMixed))
    copied.push_back(mixed.objects());
  ASSERT_GT(copied.size(), 4U);
  EXPECT_LE(copied.front(), 2 * 16U);
  EXPECT_GT(copied[4], 100U);
}

TEST(RememberedSets, FollowWhatIsStoredOrPromotedAfterTheRebuild) {
  for (const char* refinement : {"-XX:+G1UseConcRefinement", "-XX:-G1UseConcRefinement"}) {
    G1Heap heap{kExplicitCycles + "-XX:MaxGCPauseMillis=0 -XX:G1HeapWastePercent=0 " + refinement};
    Mutator& mutator = heap.mutator();
    const Local old{mutator, mutator.allocate_references(200'000)};
    const Local blobs{mutator, heap.new_sparse_regions(16, 4)};
    heap.collect_full();
    const Local promoted{mutator, mutator.allocate_references(4096)};
    for (std::size_t index = 0; index < 4096; ++index) {
      mutator.store(old, index * 48, mutator.load(blobs, index));
      mutator.store(promoted, index, mutator.load(blobs, index));
    }
    heap.make_garbage(5_MiB);
    if (refinement[4] == '+') heap.await([&] { return heap.journal().count("refine") > 0; });

    EXPECT_GT(heap.run_mixed_collections().size(), 4U);
    const std::size_t cards = heap.journal()
                                  .collections(CollectionKind::kYoung)
                                  .at(3 + 1)
                                  .collection_set.value_or(CollectionSetFigures{})
                                  .cards;
    EXPECT_EQ(cards < 100, refinement[4] == '+') << cards;
    for (std::size_t index = 0; index < 4096; ++index) {
      ASSERT_EQ(mutator.load(old, index * 48), mutator.load(blobs, index));
      ASSERT_EQ(mutator.load(promoted, index), mutator.load(blobs, index));
    }
  }
}

TEST(RememberedSets, TakeUnderAHundredthOfTheHeap) {
  G1Heap heap;
  EXPECT_THAT(heap.regions().remembered_sets, testing::AllOf(testing::Gt(0_B), testing::Lt(64_MiB / 100)));
}

TEST(EvacuationFailure, MakesRegionsOldWhereTheyAreAndNeedsNoFullCollection) {
  G1Heap heap{"-Xms16m -Xmx16m -XX:MaxTenuringThreshold=15"};
  const Local list{heap.mutator(), heap.new_list(200'000)};
  Local ballast{heap.mutator(), heap.new_blob(10_MiB)};
  heap.collect_young();
  EXPECT_TRUE(heap.last().promotion_failed);
  ballast.set(Ref{});
  heap.make_garbage(40_MiB);
  EXPECT_TRUE(heap.is_list(list, 200'000));
  EXPECT_EQ(heap.journal().count("full"), 0);
}

TEST(LastResort, IsAFullCollectionAndThenOneThatClearsSoftReferences) {
  G1Heap heap{"-XX:SoftRefLRUPolicyMSPerMB=1000000"};
  const Local soft{heap.mutator(), make_soft_reference(heap.mutator(), heap.new_blobs_of(64_KiB, 600))};
  heap.new_blob(40_MiB);
  EXPECT_TRUE(is_cleared(heap.mutator(), soft));
  const std::vector<CollectionEvent> full = heap.journal().collections(CollectionKind::kFull);
  ASSERT_EQ(full.size(), 2U);
  EXPECT_EQ(full[0].workers.size(), 2U);
  EXPECT_THROW(heap.new_blob(64_MiB), OutOfMemory);
}

TEST(Mixed, TakesNoMoreRegionsThanItHasRoomToCopy) {
  G1Heap heap{kExplicitCycles +
              "-XX:ParallelGCThreads=1 -XX:G1HeapWastePercent=0 -XX:G1MixedGCCountTarget=1"};
  const Local blobs{heap.mutator(), heap.new_sparse_regions(24, 2)};
  heap.collect_full();
  const Local ballast{heap.mutator(), heap.new_blob(33_MiB)};
  const std::vector<std::size_t> taken = heap.run_mixed_collections();
  EXPECT_THAT(taken, testing::AllOf(testing::SizeIs(testing::Gt(1)), Each(testing::Lt(24))));
  for (const CollectionEvent& mixed : heap.journal().collections(hotspot::kMixed))
    EXPECT_FALSE(mixed.promotion_failed);
}

TEST(Mixed, IsDroppedForARequestedCycle) {
  G1Heap heap{kExplicitCycles + "-XX:G1HeapWastePercent=0"};
  const Local blobs{heap.mutator(), heap.new_sparse_regions(24, 4)};
  heap.collect_full();
  heap.collect_young();
  heap.collect_full();
  EXPECT_EQ(heap.journal().count("mixed"), 0);
  EXPECT_THAT(heap.run_mixed_collections(), testing::Not(IsEmpty()));
}

}  // namespace
}  // namespace gclab::test
