// When a cycle starts: the rules at exact times, and then that the collector tells them the facts.
#include <gmock/gmock.h>

#include <gclab/collectors/hotspot/cms/trigger.hpp>

#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

using cms::Trigger;

class Rules {
 public:
  explicit Rules(const std::string& arguments) {
    flags_.parse(split_flags(arguments));
    trigger_.emplace(flags_);
  }

  /// Of 1000 MiB.
  std::string at(std::size_t used_mib, Trigger::Facts facts = {}) {
    facts.used = 1_MiB * used_mib;
    facts.capacity = 1000_MiB;
    const char* const reason = trigger_->reason(facts);
    return reason != nullptr ? reason : "";
  }
  Trigger* operator->() { return &trigger_.value(); }

 private:
  FlagSet flags_ = builtin_collectors().flags();
  std::optional<Trigger> trigger_;
};

const std::string kOnly = "-XX:+UseCMSInitiatingOccupancyOnly ";

TEST(Trigger, FiresAboveTheInitiatingOccupancy) {
  for (const auto& [flags, threshold] : {std::pair{"", 920},
                                         {"-XX:CMSInitiatingOccupancyFraction=75", 750},
                                         {"-XX:CMSTriggerRatio=50 -XX:MinHeapFreeRatio=20", 900}}) {
    Rules rules{kOnly + flags};
    EXPECT_EQ(rules.at(threshold), "");
    EXPECT_EQ(rules.at(threshold + 1), "occupancy");
  }
}

TEST(Trigger, UsesTheBootstrapOccupancyUntilACycleHasBeenTimed) {
  EXPECT_EQ(Rules{""}.at(499), "");
  EXPECT_EQ(Rules{""}.at(500), "bootstrap");
  EXPECT_EQ(Rules{kOnly}.at(500), "");

  Rules rules{"-XX:CMSBootstrapOccupancy=10"};
  rules->note_young_collection(1, 0_B);
  EXPECT_EQ(rules.at(100), "bootstrap");
  rules->note_cycle_end(2);
  EXPECT_EQ(rules.at(900), "");
}

TEST(Trigger, PredictsThatTheOldGenerationFillsBeforeACycleAndAYoungIntervalPass) {
  // Intervals of 1 s and a cycle of 8 s take 9 promotions; with a tenth to spare and room for one more, 11.
  for (const auto& [flags, room] : {std::pair{"", 220}, {"-XX:CMSExpAvgFactor=100", 330}}) {
    Rules rules{flags};
    rules->note_young_collection(1, 10_MiB);
    rules->note_young_collection(2, 40_MiB);
    rules->note_cycle_start(2);
    rules->note_cycle_end(10);
    EXPECT_EQ(rules.at(1000 - room - 1), "");
    EXPECT_EQ(rules.at(1000 - room + 1), "prediction");
  }
}

TEST(Trigger, CountsTheIntervalFromTheLastCyclesStart) {
  Rules rules{kOnly + "-XX:CMSTriggerInterval=1500"};
  rules->note_cycle_start(10);
  EXPECT_EQ(rules.at(0, {.now = 11.4}), "");
  EXPECT_EQ(rules.at(0, {.now = 11.5}), "interval");
}

TEST(Trigger, HeedsGrowthOnlyWithoutUseCMSInitiatingOccupancyOnlyButTheRestAlways) {
  EXPECT_EQ(Rules{""}.at(0, {.has_grown = true}), "expansion");
  EXPECT_EQ(Rules{kOnly}.at(0, {.has_grown = true}), "");
  EXPECT_EQ(Rules{kOnly}.at(0, {.requested = true}), "request");
  EXPECT_EQ(Rules{kOnly}.at(0, {.young_collection_will_fail = true}), "promotion_guarantee");
}

std::string first_trigger(CmsHeap& heap) {
  heap.await_cycles(1);
  return heap.journal().collections(hotspot::kInitialMark).at(0).trigger;
}

TEST(Cycle, StartsAfterTheYoungCollectionThatPassesTheOccupancy) {
  CmsHeap heap{"-XX:CMSInitiatingOccupancyFraction=10"};
  for (int round = 0; round < 2; ++round) {
    const Local promoted{heap.mutator(), heap.new_blob(2_MiB)};
    heap.collect_young();
  }
  EXPECT_EQ(first_trigger(heap), "occupancy");
  EXPECT_THAT(heap.journal().outline(), testing::ElementsAre("young", "young", "initial_mark", "mark",
                                                             "preclean", "remark", "sweep", "reset"));
  EXPECT_EQ(heap.old_used(), 0_B);
}

TEST(Cycle, StartsWithoutAYoungCollectionAfterCMSWaitDuration) {
  CmsHeap heap{"-XX:CMSInitiatingOccupancyFraction=10 -XX:CMSWaitDuration=1"};
  heap.new_blob(7_MiB);
  EXPECT_EQ(first_trigger(heap), "occupancy");
  EXPECT_EQ(heap.journal().count("young"), 0);
}

TEST(Cycle, StartsWhenTheNextYoungCollectionWouldBeUnsafe) {
  CmsHeap heap{"-XX:CMSWaitDuration=1"};
  const Local promoted{heap.mutator(), heap.new_blob(3_MiB)};
  heap.collect_young();
  heap.new_blob(19_MiB);
  heap.new_blob(3_MiB);
  EXPECT_EQ(first_trigger(heap), "promotion_guarantee");
}

TEST(Cycle, FollowsAPromotionThatExpandsWhereTenuredWouldCollectFullyAndThenGrowsToMinHeapFreeRatio) {
  CmsHeap heap{"-Xms10m -XX:-UseCMSInitiatingOccupancyOnly -XX:CMSBootstrapOccupancy=100"};
  const Local promoted{heap.mutator(), heap.new_blobs(3_MiB)};
  heap.collect_young();

  EXPECT_EQ(first_trigger(heap), "expansion");
  EXPECT_EQ(heap.journal().count("full"), 0);
  EXPECT_GE(heap.space(SpaceRole::kOld).range.size(), 5_MiB);
}

TEST(Trigger, PredictsNothingBeforeAYoungCollection) {
  Rules rules{""};
  rules->note_cycle_end(1);
  EXPECT_EQ(rules.at(500), "bootstrap");
}

TEST(Trigger, FiresWhenAPermanentGenerationThatIsSweptHasGrown) {
  EXPECT_EQ(Rules{""}.at(0, {.permanent_has_grown = true}), "permanent_expansion");
}

TEST(Trigger, IsStillAskedWithoutACollectionIfTheWaitIsNegative) {
  CmsHeap heap{kCycleAfterEachPause + "-XX:CMSWaitDuration=-1"};
  heap.await_cycles(1);
  EXPECT_EQ(heap.journal().count("young"), 0);
}

}  // namespace
}  // namespace gclab::test
