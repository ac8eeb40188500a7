// Full collections under CMS: taking over from a cycle, and compacting or only sweeping.
#include <gmock/gmock.h>

#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

using cms::Stage;

enum class Occasion : std::uint8_t { kExplicit, kAllocation, kPromotionFailure };

using Case = std::tuple<Stage, Occasion, std::string>;

std::string name_of_case(const testing::TestParamInfo<Case>& info) {
  constexpr std::array kOccasions{"Explicit", "Allocation", "PromotionFailure"};
  const auto& [stage, occasion, flags] = info.param;
  return name_of_stage({stage, 0}) + kOccasions.at(static_cast<std::size_t>(occasion)) +
         name_after_flags({flags, 0});
}

class Takeover : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(
    Stages, Takeover,
    testing::Combine(testing::Values(Stage::kMark, Stage::kPreclean, Stage::kAbortablePreclean, Stage::kSweep,
                                     Stage::kReset),
                     testing::Values(Occasion::kExplicit, Occasion::kAllocation, Occasion::kPromotionFailure),
                     testing::Values("-XX:ConcGCThreads=2", "-XX:-UseCMSCompactAtFullCollection")),
    name_of_case);

TEST_P(Takeover, AbandonsTheCycleAndTheNextOneWorks) {
  const auto& [stage, occasion, flags] = GetParam();
  Gate gate;
  CmsHeap heap{
      kCycleAfterEachPause +
          "-XX:CMSMaxAbortablePrecleanTime=600000 -XX:CMSScheduleRemarkEdenSizeThreshold=0 -XX:-UseTLAB " +
          flags,
      gate.hooks()};
  Mutator& mutator = heap.mutator();
  const Local list{mutator, heap.new_list(20'000)};
  Local garbage{mutator, heap.new_blob(20_MiB)};
  heap.run_to(gate, Stage::kMark);
  if (stage == Stage::kAbortablePreclean) heap.new_node(0);
  gate.close_at(stage);
  heap.await([&, held = stage] { return gate.is_holding(held); });
  garbage.set(Ref{});

  Local needed{mutator};
  if (occasion == Occasion::kAllocation) needed.set(heap.new_blob(7_MiB));
  if (occasion == Occasion::kPromotionFailure) needed.set(heap.new_blob(5_MiB));
  if (occasion == Occasion::kPromotionFailure) heap.collect_young();
  if (occasion == Occasion::kExplicit) heap.collect_full();

  const CollectionEvent full = heap.journal().collections(CollectionKind::kFull).at(0);
  EXPECT_EQ(full.interrupted_cycle, stage != Stage::kReset);
  EXPECT_LT(full.after.old_used(), 6_MiB);
  EXPECT_EQ(heap.journal().collections(CollectionKind::kYoung).back().promotion_failed,
            occasion == Occasion::kPromotionFailure);
  // Though its thread is still held.
  EXPECT_TRUE(heap.journal()
                  .phases()
                  .at(static_cast<std::size_t>(stage) - (stage >= Stage::kSweep ? 2 : 1))
                  .abandoned);
  heap.collect_young();
  gate.open();
  heap.await_cycles(1);
  EXPECT_TRUE(heap.is_list(list, 20'000));
}

TEST(Foreground, IsLoggedAsAFailureOrAnInterruptionOfTheCycle) {
  const std::string path = testing::TempDir() + "takeover-" + std::to_string(getpid()) + ".log";
  const std::string flags = kCycleAfterEachPause + "-XX:+PrintGCDetails -Xloggc:" + path;
  for (const bool asked : {false, true}) {
    Gate gate;
    CmsHeap heap{flags, gate.hooks()};
    const Local list{heap.mutator(), heap.new_list(1000)};
    heap.run_to(gate, Stage::kMark);
    if (asked) heap.collect_full();
    for (int round = 0; round < 2 && !asked; ++round) heap.new_blob(20_MiB);

    std::string log;
    std::getline(std::ifstream{path}, log, '\0');
    std::filesystem::remove(path);
    gate.open();
    EXPECT_THAT(log, testing::HasSubstr(asked ? "[CMS (concurrent mode interrupted): "
                                              : "[CMS (concurrent mode failure): "));
  }
}

/// Each array goes to the old generation, where the third needs the room of the first.
Outline three_full_collections(const std::string& flags) {
  CmsHeap heap{"-XX:PretenureSizeThreshold=1m " + flags};
  while (heap.journal().count("full") < 3) heap.new_blob(10_MiB);
  Outline outline;
  for (const CollectionEvent& full : heap.journal().collections(CollectionKind::kFull))
    outline.emplace_back(full.swept ? "swept" : "compacted");
  return outline;
}

TEST(Foreground, CompactsUnlessTheFlagsSayOtherwise) {
  EXPECT_THAT(three_full_collections(""), testing::Each("compacted"));
  EXPECT_THAT(three_full_collections("-XX:-UseCMSCompactAtFullCollection"), testing::Each("swept"));
  EXPECT_EQ(three_full_collections("-XX:CMSFullGCsBeforeCompaction=2"),
            (Outline{"swept", "swept", "compacted"}));
}

TEST(Foreground, CompactsForAnExplicitRequestWhateverTheCount) {
  CmsHeap heap{"-XX:CMSFullGCsBeforeCompaction=9"};
  heap.collect_full();
  EXPECT_FALSE(heap.journal().collections(CollectionKind::kFull).at(0).swept);
}

TEST(Foreground, CompactsAtLastForWhatNoHoleHolds) {
  CmsHeap heap{"-XX:PretenureSizeThreshold=1m -XX:-UseCMSCompactAtFullCollection"};
  const Local blobs{heap.mutator(), heap.new_blobs_of(2_MiB, 11)};
  heap.thin(blobs, 2);

  const Local large{heap.mutator(), heap.new_blob(8_MiB)};

  const auto fulls = heap.journal().collections(CollectionKind::kFull);
  ASSERT_EQ(fulls.size(), 2U);
  EXPECT_GT(fulls[0].after.free_blocks().value().fragmentation, 0.8);
  EXPECT_EQ(fulls[1].after.free_blocks().value().fragmentation, 0);
}

TEST(Foreground, GrowsToTheMaximumAfterAFailedPromotionAndShrinksOnlyWhenItCompacts) {
  for (const bool compacts : {true, false}) {
    CmsHeap heap{std::string{"-Xms12m -XX:"} + (compacts ? "+" : "-") + "UseCMSCompactAtFullCollection"};
    heap.new_blob(20_MiB);
    Local promoted{heap.mutator(), heap.new_blob(5_MiB)};
    heap.collect_young();
    EXPECT_EQ(heap.space(SpaceRole::kOld).range.size(), 24_MiB);

    promoted.set(Ref{});
    for (int round = 0; round < 4; ++round) heap.collect_full();
    EXPECT_EQ(heap.space(SpaceRole::kOld).range.size(), compacts ? 4_MiB : 24_MiB);
  }
}

TEST(Foreground, ThatOnlySweepsAfterAFailedPromotionDoesNotRetryForEachObject) {
  CmsHeap heap{"-XX:-UseCMSCompactAtFullCollection"};
  const Local blobs{heap.mutator(), heap.new_blobs_of(512_KiB, 46)};
  heap.collect_young();
  heap.thin(blobs, 2);
  const Local fits_no_hole{heap.mutator(), heap.new_blob(3_MiB)};

  heap.make_garbage(4_MiB);

  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, fits_no_hole));
  EXPECT_EQ(heap.journal().count("full"), 1);
}

TEST(Foreground, AfterTheScavengeOfARemarkServesTheExplicitRequest) {
  Gate gate;
  CmsHeap heap{kExplicitCycles + "-XX:+CMSScavengeBeforeRemark", gate.hooks()};
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.new_blob(21_MiB);
  gate.close_at(Stage::kMark);
  auto request = std::async(std::launch::async, [&] { Mutator{heap.heap()}.collect(); });
  heap.await([&] { return gate.is_holding(Stage::kMark); });

  const Local too_large{heap.mutator(), heap.new_blob(5_MiB)};
  gate.open();

  heap.await([&] { return request.wait_for(std::chrono::seconds{0}) == std::future_status::ready; });
  heap.await([&] { return heap.journal().count("full") == 1; });
  EXPECT_EQ(heap.journal().collections(CollectionKind::kFull).at(0).cause, hotspot::kCmsFinalRemark);
}

TEST(Foreground, UsesAllWorkersOnlyUnderCMSParallelFullGC) {
  const auto uses_a_second_worker = [](const char* flag) {
    CmsHeap heap{flag};
    const Local list{heap.mutator(), heap.new_list(50'000)};
    heap.collect_full();
    return heap.journal().collections(CollectionKind::kFull).at(0).workers.at(1).cpu.has_value();
  };
  EXPECT_FALSE(uses_a_second_worker(""));
  EXPECT_TRUE(eventually([&] { return uses_a_second_worker("-XX:+CMSParallelFullGC"); }));
}

TEST(Foreground, CompactsAfterAFailedPromotionThoughItMaySweep) {
  CmsHeap heap{
      "-XX:CMSFullGCsBeforeCompaction=5 -XX:+PromotionFailureALot -XX:PromotionFailureALotInterval=1"};
  const Local list{heap.mutator(), heap.new_list(2000)};
  heap.make_garbage(6_MiB);
  EXPECT_FALSE(heap.journal().collections(CollectionKind::kFull).at(0).swept);
  EXPECT_TRUE(heap.is_list(list, 2000));
}

TEST(Foreground, ThatOnlySweepsShrinksNothingUnderTheAdaptivePolicy) {
  CmsHeap heap{
      "-Xms12m -XX:+ForceAdaptiveSizePolicy -XX:+UseAdaptiveSizePolicyWithSystemGC "
      "-XX:-UseCMSCompactAtFullCollection -XX:MinHeapFreeRatio=0 -XX:MaxHeapFreeRatio=10"};
  heap.new_blob(20_MiB);
  heap.collect_full();
  EXPECT_GE(heap.usage().old_capacity(), 20_MiB);
}

}  // namespace
}  // namespace gclab::test
