// The readers of a JVM's GC log, on logs that JVMs wrote while they ran the twin of `lru`.
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>

#include <gclab/bench/jvm/logs/gc_log.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::jvm {
namespace {

using testing::ElementsAre;

std::string recorded(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream{GCLAB_FIXTURES "/jvm_logs/" + name + ".log"}.rdbuf();
  return text.str();
}

GcLog jdk8(const std::string& log, LogPart part = {}) {
  std::istringstream text{log};
  return read_jdk8_log(text, part);
}

GcLog unified(const std::string& log, Bytes region_size = {}, LogPart part = {}) {
  std::istringstream text{log};
  return read_unified_log(text, part, region_size);
}

/// A word for each pause.
std::string kinds_in(const GcLog& log) {
  std::string words;
  for (const LoggedPause& pause : log.pauses) {
    for (const LoggedCollection& collection : pause)
      words.append(words.empty() ? "" : &collection == pause.data() ? " " : "+").append(collection.kind.name);
  }
  return words;
}

std::vector<std::string> phases_in(const GcLog& log) {
  std::vector<std::string> names;
  for (const ConcurrentPhase& phase : log.phases) names.emplace_back(phase.name);
  return names;
}

std::vector<Bytes> sizes(const std::optional<Occupancy>& occupancy) {
  return occupancy ? std::vector{occupancy->before, occupancy->after, occupancy->capacity}
                   : std::vector<Bytes>{};
}

TEST(Jdk8Log, GivesACollectionsTimesCauseAndGenerations) {
  const GcLog log = jdk8(recorded("jdk8-parallel"));

  const LoggedCollection& full = log.pauses.at(4).at(0);
  EXPECT_EQ(full.kind, CollectionKind::kFull);
  EXPECT_EQ(full.cause.name, "Ergonomics");
  EXPECT_DOUBLE_EQ(full.start_seconds, 0.449);
  EXPECT_DOUBLE_EQ(full.seconds, 0.0537351);
  EXPECT_THAT(sizes(full.young), ElementsAre(512_KiB, 0_KiB, 6144_KiB));
  EXPECT_THAT(sizes(full.old), ElementsAre(8587_KiB, 6516_KiB, 13824_KiB));
  EXPECT_THAT(sizes(full.heap), ElementsAre(9099_KiB, 6516_KiB, 19968_KiB));
  EXPECT_EQ(log.pauses.at(6).at(0).cause, Cause::kExplicit);
}

TEST(Jdk8Log, TakesCmsPhasesOutOfThePausesThatTheyEndIn) {
  const GcLog log = jdk8(recorded("jdk8-cms"));

  EXPECT_EQ(kinds_in(log),
            "young young full initial_mark full young initial_mark young young full young initial_mark full "
            "full full");
  EXPECT_THAT(phases_in(log), ElementsAre("mark", "mark", "preclean", "mark"));
  EXPECT_DOUBLE_EQ(log.phases.at(0).seconds, 0.034);
  const LoggedCollection& failure = log.pauses.at(4).at(0);
  EXPECT_DOUBLE_EQ(failure.seconds, 0.0521488);
  EXPECT_THAT(sizes(failure.old), ElementsAre(6521_KiB, 6521_KiB, 8192_KiB));
  EXPECT_TRUE(failure.interrupted_cycle);
  EXPECT_FALSE(log.pauses.at(2).at(0).interrupted_cycle);
}

TEST(Jdk8Log, FollowsG1sCyclesAndFailures) {
  const GcLog log = jdk8(recorded("jdk8-g1"));

  EXPECT_THAT(kinds_in(log), testing::StartsWith("young young full young young young young young young young "
                                                 "remark cleanup young mixed"));
  EXPECT_TRUE(log.pauses.at(0).at(0).promotion_failed);
  EXPECT_TRUE(log.pauses.at(2).at(0).interrupted_cycle);
  EXPECT_EQ(log.completed_cycles, 3U);
  const LoggedCollection& split = log.pauses.at(7).at(0);
  EXPECT_DOUBLE_EQ(split.seconds, 0.012095);
  EXPECT_THAT(sizes(split.heap), ElementsAre(8495_KiB, 7811_KiB, 12288_KiB));
}

TEST(Jdk8Log, SharesAPauseBetweenAFailedPromotionAndTheFullCollection) {
  const GcLog log = jdk8(
      "1.000: [GC (Allocation Failure) 1.000: [ParNew (promotion failed): 30K->32K(32K), 0.2 secs]1.200: "
      "[CMS: 60K->50K(64K), 0.75 secs] 90K->50K(96K), [Metaspace: 2K->2K(9K)], 1.0 secs]\n");

  ASSERT_EQ(kinds_in(log), "young+full");
  EXPECT_TRUE(log.pauses[0][0].promotion_failed);
  EXPECT_DOUBLE_EQ(log.pauses[0][0].seconds, 0.25);
  EXPECT_DOUBLE_EQ(log.pauses[0][1].start_seconds, 1.25);
}

TEST(Jdk8Log, CountsAScavengeInsideARemarkOnce) {
  const GcLog log = jdk8(
      "2.000: [GC (CMS Final Remark) [YG occupancy: 9 K (32 K)]2.000: [GC (CMS Final Remark) 2.000: [ParNew: "
      "9K->1K(32K), 0.2 secs] 19K->12K(96K), 0.25 secs] [Times: user=0.00 sys=0.00, real=0.00 secs]\n"
      "2.250: [Rescan (parallel) , 0.5 secs][1 CMS-remark: 11K(64K)] 12K(96K), 1.0 secs]\n");

  ASSERT_EQ(kinds_in(log), "young+remark");
  EXPECT_DOUBLE_EQ(log.pauses[0][1].seconds, 0.75);
}

TEST(Jdk8Log, ReadsDecimalCommasAndTwoStampsAtOnce) {
  const GcLog log = jdk8("12,34512,346: : [GC remark[GC concurrent-mark-end, 0,25 secs]\n, 0,5 secs]\n");

  ASSERT_EQ(kinds_in(log), "remark");
  EXPECT_DOUBLE_EQ(log.pauses[0][0].start_seconds, 12.346);
  EXPECT_DOUBLE_EQ(log.pauses[0][0].seconds, 0.5);
}

TEST(Jdk8Log, FindsTheStampBeforeACollectionsNumber) {
  const GcLog log = jdk8("3.250: #17: [Full GC (System.gc())  9K->1K(32K), 0.2 secs]\n");

  EXPECT_DOUBLE_EQ(log.pauses.at(0).at(0).start_seconds, 3.25);
}

TEST(Jdk8Log, RefusesToLosePausesInABracketThatNeverCloses) {
  EXPECT_THROW(jdk8("[stray\n1.000: [Full GC (System.gc()) 9K->1K(32K), 0.2 secs]\n"), ConfigError);
}

TEST(UnifiedLog, GivesG1sPausesAndItsPhasesButNotThoseThatSpanThem) {
  const GcLog log = unified(recorded("jdk25-g1"), 1_MiB);

  EXPECT_EQ(kinds_in(log), "young young young young remark young young young cleanup young mixed young");
  EXPECT_THAT(phases_in(log),
              ElementsAre("root-region-scan", "mark", "preclean", "rebuild-remembered-sets-and-scrub-regions",
                          "clear-claimed-marks", "cleanup-for-next-mark", "root-region-scan"));
  EXPECT_EQ(log.completed_cycles, 1U);
  const LoggedCollection& first = log.pauses.at(0).at(0);
  EXPECT_EQ(first.cause.name, "G1 Evacuation Pause");
  EXPECT_TRUE(first.promotion_failed);
  EXPECT_NEAR(first.start_seconds, 7565.340880979 - 0.036712, 1e-9);
  EXPECT_THAT(sizes(first.young), ElementsAre(7_MiB, 1_MiB, 2_MiB));
  EXPECT_THAT(sizes(first.heap), ElementsAre(8_MiB, 11_MiB, 14_MiB));
}

TEST(UnifiedLog, CountsAFullCollectionInsideAYoungOneOnce) {
  const GcLog log = unified(recorded("jdk11-serial"));

  EXPECT_EQ(kinds_in(log), "young young young young young full full full full");
  const LoggedCollection& full = log.pauses.at(5).at(0);
  EXPECT_DOUBLE_EQ(full.seconds, 0.039107);
  EXPECT_THAT(sizes(full.old), ElementsAre(9139_KiB, 7715_KiB, 13696_KiB));
}

TEST(UnifiedLog, KeepsThePauseOfAYoungCollectionThatDidNotRun) {
  const GcLog log = unified(
      "[7150338684ns][gc,heap] GC(1) DefNew: 3711K(3712K)->384K(3712K)\n"
      "[7150464731ns][gc     ] GC(1) Pause Young (Allocation Failure) 5M->5M(11M) 17.752ms\n"
      "[7181707377ns][gc     ] GC(2) Pause Young (Allocation Failure) 8M->8M(11M) 0.030ms\n"
      "[7216056742ns][gc     ] GC(3) Pause Full (Allocation Failure) 8M->6M(11M) 34.314ms\n");

  ASSERT_EQ(kinds_in(log), "young skipped_young full");
  EXPECT_FALSE(log.pauses[1][0].kind.is_young);
  EXPECT_DOUBLE_EQ(log.pauses[1][0].seconds, 0.00003);
}

TEST(UnifiedLog, CountsAYoungCollectionThatRanBeforeAFullOneThoughItHasNoSizes) {
  const GcLog log = unified(
      "[1000000000ns][gc,age] GC(0) Desired survivor size 131072 bytes, new threshold 1 (max threshold 15)\n"
      "[1001000000ns][gc] GC(0) Pause Young (Allocation Failure) 6M->6M(8M) 2.319ms\n"
      "[1009000000ns][gc] GC(1) Pause Full (Allocation Failure) 6M->6M(14M) 5.691ms\n"
      "[2000000000ns][gc,promotion] GC(2) Promotion failed\n"
      "[2001000000ns][gc] GC(2) Pause Young (Allocation Failure) 11M->15M(15M) 7.072ms\n"
      "[2009000000ns][gc] GC(3) Pause Full (Allocation Failure) 15M->6M(15M) 3.973ms\n");

  ASSERT_EQ(kinds_in(log), "young full young full");
  EXPECT_FALSE(log.pauses[0][0].promotion_failed);
  EXPECT_TRUE(log.pauses[2][0].promotion_failed);
}

TEST(UnifiedLog, NeitherCompletesNorInterruptsACycleThatG1Undid) {
  const GcLog log = unified(
      "[1000000000ns][gc] GC(0) Pause Young (Concurrent Start) (G1 Humongous Allocation) 9M->2M(16M) "
      "1.000ms\n"
      "[1000100000ns][gc] GC(1) Concurrent Undo Cycle\n"
      "[1000600000ns][gc] GC(1) Concurrent Undo Cycle 0.500ms\n"
      "[2000000000ns][gc] GC(2) Pause Full (System.gc()) 5M->2M(16M) 9.000ms\n",
      1_MiB);

  ASSERT_EQ(kinds_in(log), "young full");
  EXPECT_FALSE(log.pauses[1][0].interrupted_cycle);
  EXPECT_EQ(log.completed_cycles, 0U);
}

TEST(UnifiedLog, KeepsTheCausesOfZgcsOverlappingCyclesApart) {
  const GcLog log = unified(recorded("jdk25-zgc"));

  ASSERT_EQ(log.pauses.size(), 19U);
  EXPECT_EQ(log.pauses[8][0].kind.name, "mark_start");
  EXPECT_EQ(log.pauses[8][0].cause.name, "Allocation Rate");
  EXPECT_EQ(log.pauses[9][0].cause.name, "Warmup");
  EXPECT_THAT(sizes(log.pauses[11][0].heap), ElementsAre(14_MiB, 24_MiB, 0_MiB));
  EXPECT_EQ(log.completed_cycles, 4U);
  ASSERT_EQ(log.stalls.size(), 2U);
  EXPECT_DOUBLE_EQ(log.stalls[1].seconds, 0.020685);
}

TEST(UnifiedLog, HasShenandoahsMutatorWaitForTheDegeneratedCollection) {
  const GcLog log = unified(recorded("jdk25-shenandoah"));

  EXPECT_EQ(kinds_in(log), "init_mark final_mark final_update_refs init_mark full");
  EXPECT_THAT(sizes(log.pauses.at(2).at(0).heap), ElementsAre(10_MiB, 9_MiB, 12_MiB));
  EXPECT_TRUE(log.pauses.at(4).at(0).interrupted_cycle);
  ASSERT_EQ(log.stalls.size(), 1U);
  EXPECT_NEAR(log.stalls[0].seconds, 7568.940209284 - 7568.875916871, 1e-9);
}

TEST(UnifiedLog, AddsUpShenandoahsPacing) {
  const std::string cycle =
      "[1ns][gc,stats]      36 of    78 ms ( 46.7%): mutator-0\n"
      "[2ns][gc,stats]      36 of    78 ms ( 46.7%): <total>\n"
      "[3ns][gc,stats]       3 of    78 ms (  4.2%): <average total>\n";

  EXPECT_DOUBLE_EQ(unified(cycle + cycle).pacing_seconds, 0.072);
}

TEST(UnifiedLog, GivesNoStallANegativeLength) {
  const GcLog log = unified(
      "[9000900ns][gc] Failed to allocate TLAB, 42032B\n"
      "[9000000ns][gc] GC(0) Pause Full 5M->1M(9M) 1.0ms\n");

  EXPECT_EQ(log.stalls.at(0).seconds, 0);
}

TEST(UnifiedLog, TakesNothingForASizeThatNoHeapCanHave) {
  for (const std::string size : {"-5M", "infM", "nanM", "99999999999G"}) {
    const GcLog log = unified("[9000000ns][gc] GC(0) Pause Full (System.gc()) " + size + "->1M(9M) 1.0ms\n");

    EXPECT_FALSE(log.pauses.at(0).at(0).heap) << size;
  }
}

TEST(UnifiedLog, GivesOnlyItsPartButKnowsWhatCameBefore) {
  const std::string text = recorded("jdk25-zgc");
  const auto line_of = [&](const char* words) { return text.rfind('\n', text.find(words)) + 1; };

  const GcLog log = unified(text, {}, {line_of("GC(2) y: Pause Mark End"), line_of("GC(3) Minor")});

  EXPECT_EQ(kinds_in(log), "mark_end relocate_start relocate_start");
  EXPECT_EQ(log.pauses.at(0).at(0).cause.name, "Allocation Rate");
}

}  // namespace
}  // namespace gclab::bench::jvm
