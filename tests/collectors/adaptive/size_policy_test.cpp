// The size policy's decisions, at exact times and with no heap.
#include <random>

#include <gmock/gmock.h>

#include <gclab/collectors/hotspot/adaptive/size_policy.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// Starts with an eden of 96 MiB, survivors of 16 MiB and an old generation of 256 MiB, and takes each
/// decision as its next size.
class Model {
 public:
  explicit Model(const std::string& arguments = "") : flags_{parsed(arguments)} {}

  /// The mutators run, and then a young collection takes that long.
  Bytes young(double run_ms, double pause_ms, Bytes survived = 1_MiB, Bytes overflowed = 0_B) {
    const Interval pause = pass(run_ms, pause_ms);
    times_.young.add(pause);
    report = {};
    const auto decided = policy.after_young(
        {pause, eden, survivor, survived, overflowed, old, sizes_.young.minimum, sizes_.young.maximum},
        report);
    survivor = decided.survivor;
    return eden = decided.eden;
  }
  Bytes full(double run_ms, double pause_ms, Bytes used = 200_MiB, Bytes next_promotion = 0_B) {
    times_.full.add(pass(run_ms, pause_ms));
    report = {};
    return old = policy.after_full(
               {now_, eden, old, used, next_promotion, sizes_.old.minimum, sizes_.old.maximum}, report);
  }
  /// Four young collections that cost next to nothing, after which the policy acts on all its goals.
  void warm_up(Bytes survived = 1_MiB) {
    for (int done = 0; done < 4; ++done) young(1000, 1, survived);
  }

  std::string reason(std::string_view subject) const {
    const auto decision = std::ranges::find(report.decisions, subject, &SizingDecision::subject);
    return decision == report.decisions.end() ? "" : decision->reason;
  }

 private:
  static FlagSet parsed(const std::string& arguments) {
    FlagSet flags = builtin_collectors().flags();
    flags.parse(split_flags(kParallel + "-XX:InitialHeapSize=384m -Xmx12g " + arguments));
    return flags;
  }
  Interval pass(double run_ms, double pause_ms) {
    const double start = now_ + run_ms / 1000;
    return {start, now_ = start + pause_ms / 1000};
  }

  FlagSet flags_;
  HeapSizes sizes_ = builtin_collectors().size(flags_);
  CollectionTimes times_{flags_.get<AdaptiveFlags>()};
  double now_ = 0;

 public:
  SizePolicy policy{flags_, sizes_, times_};
  Bytes eden = sizes_.eden_initial;
  Bytes survivor = sizes_.survivor_initial;
  Bytes old = sizes_.old.initial;
  SizingReport report;
};

TEST(SizePolicy, DoublesEdenAtStartWhileThroughputIsMissed) {
  Model model;
  EXPECT_EQ(model.young(90, 10), 192_MiB);
  EXPECT_EQ(model.reason("eden"), "throughput");
  EXPECT_EQ(model.young(90, 10), 384_MiB);
}

TEST(SizePolicy, GrowsByTheIncrementAndASupplementThatHalvesEveryEightCollections) {
  Model model{"-XX:YoungGenerationSizeIncrement=10 -XX:YoungGenerationSizeSupplement=40"};
  for (const unsigned percent : {50, 30, 20}) {
    for (int done = 0; done < 8; ++done) {
      model.eden = 100_MiB;
      ASSERT_EQ(model.young(90, 10), 1_MiB * (100 + percent));
    }
  }
}

TEST(SizePolicy, GivesEachGenerationItsShareOfTheCost) {
  Model model{"-XX:TenuredGenerationSizeIncrement=40 -XX:TenuredGenerationSizeSupplement=60"};
  model.young(750, 250);                               // A quarter of its period.
  EXPECT_EQ(model.full(500, 500), 200_MiB + 144_MiB);  // And so is this: half of a step of 96 MiB.
  EXPECT_EQ(model.reason("old"), "throughput");
}

TEST(SizePolicy, StopsAtTheGenerationsBounds) {
  Model growing{"-Xmx600m"};
  for (int done = 0; done < 4; ++done) growing.young(90, 10);
  EXPECT_EQ(growing.eden + growing.survivor * 2, 200_MiB);
  EXPECT_EQ(growing.full(10, 90, 390_MiB), 400_MiB);

  Model fixed{"-Xms384m -XX:MaxGCPauseMillis=1"};
  EXPECT_EQ(fixed.young(90, 10), 96_MiB);
  EXPECT_EQ(fixed.full(10, 90, 1_MiB), 256_MiB);
}

TEST(SizePolicy, ShrinksForFootprintOnceWarmAndFastEnough) {
  Model model;
  model.warm_up();
  EXPECT_EQ(model.eden, 96_MiB);
  EXPECT_EQ(model.reason("eden"), "warming_up");
  // A twentieth is 4.5 MiB in whole grains, and eden has half of the free room.
  EXPECT_EQ(model.young(1000, 1), 94_MiB);
  EXPECT_EQ(model.reason("eden"), "footprint");
  EXPECT_EQ(model.full(1000, 1), 200_MiB + 94_MiB);

  Model eager{"-XX:AdaptiveSizeDecrementScaleFactor=1"};
  eager.warm_up();
  EXPECT_EQ(eager.young(1000, 1), 86_MiB + 512_KiB);
}

TEST(SizePolicy, TakesItsThroughputGoalFromTheTimeRatio) {
  EXPECT_EQ(Model{"-XX:GCTimeRatio=19"}.young(94, 6), 192_MiB);
  EXPECT_EQ(Model{"-XX:GCTimeRatio=19"}.young(96, 4), 96_MiB);
}

TEST(SizePolicy, LetsTheCostOfAnOldFullCollectionFade) {
  Model model;
  model.warm_up();
  model.full(0, 400);
  model.young(10'000, 1);
  EXPECT_EQ(model.reason("eden"), "throughput");
  model.young(1'000'000, 1);
  EXPECT_EQ(model.reason("eden"), "footprint");
}

TEST(SizePolicy, PutsThePauseGoalBeforeThroughput) {
  for (const std::string goal : {"-XX:MaxGCPauseMillis=10", "-XX:MaxGCMinorPauseMillis=10"}) {
    Model model{goal};
    EXPECT_EQ(model.young(10, 100), 48_MiB);
    EXPECT_EQ(model.reason("eden"), "pause_ceiling");
    // The mean is still above the goal.
    EXPECT_EQ(model.young(10, 5), 46_MiB);
    EXPECT_EQ(model.reason("eden"), "young_pause");
  }
}

TEST(SizePolicy, ShrinksOnlyTheOldGenerationWhenItsPauseIsTheLonger) {
  Model model{"-XX:MaxGCPauseMillis=10"};
  EXPECT_EQ(model.full(10, 50), 200_MiB + 91_MiB + 512_KiB);
  EXPECT_EQ(model.young(10, 5), 96_MiB);
  EXPECT_EQ(model.reason("eden"), "full_pause");

  Model young_only{"-XX:MaxGCMinorPauseMillis=10"};
  young_only.full(10, 50);
  EXPECT_EQ(young_only.reason("old"), "throughput");
}

TEST(SizePolicy, WeighsAndPadsPausesAsTheFlagsSay) {
  const auto padded_after_a_spike = [](const std::string& flags) {
    Model model{flags};
    for (int done = 0; done < 20; ++done) model.young(1000, 10);
    model.young(1000, 50);
    return model.policy.inputs(0_B).young_pause_seconds * 1000;
  };
  EXPECT_NEAR(padded_after_a_spike(""), 20 + 7.5, 1e-6);
  EXPECT_NEAR(padded_after_a_spike("-XX:PausePadding=0 -XX:AdaptiveTimeWeight=50"), 30, 1e-6);
}

TEST(SizePolicy, MeetsAPauseGoalNineTimesInTenWithoutStarvingEden) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random{seed};
    const double ms_per_mib = std::uniform_real_distribution{0.02, 1.0}(random);
    std::lognormal_distribution noise{0.0, std::uniform_real_distribution{0.0, 0.4}(random)};
    Model model{"-XX:MaxGCPauseMillis=20"};
    int met = 0;
    double total_ms = 0;
    for (int done = 0; done < 200; ++done) {
      const double pause_ms = (1 + ms_per_mib * real(model.eden) / real(1_MiB)) * noise(random);
      model.young(pause_ms, pause_ms);
      if (done < 100) continue;
      met += static_cast<int>(pause_ms <= 20);
      total_ms += pause_ms;
    }
    EXPECT_GE(met, 90) << "seed " << seed;
    EXPECT_GT(total_ms / 100, 7) << "seed " << seed;
  }
}

TEST(SizePolicy, SizesSurvivorsByWhatSurvivesFromTheFifthCollection) {
  Model model;
  model.warm_up(3_MiB);
  EXPECT_EQ(model.survivor, 16_MiB);
  model.young(1000, 1, 13_MiB);
  EXPECT_EQ(model.survivor, 10_MiB);  // A mean of 5 MiB, and three deviations of 1.6.

  for (const auto& [flags, size] :
       {std::pair{"-XX:SurvivorPadding=0", 5_MiB}, {"-XX:-UsePSAdaptiveSurvivorSizePolicy", 16_MiB}}) {
    Model other{flags};
    other.warm_up(3_MiB);
    other.young(1000, 1, 13_MiB);
    EXPECT_EQ(other.survivor, size) << flags;
  }
}

TEST(SizePolicy, LimitsASurvivorByMinSurvivorRatioAndThenTenuresSooner) {
  Model model{"-Xmx600m -XX:MinSurvivorRatio=10"};
  model.warm_up(50_MiB);
  model.young(1000, 1, 50_MiB);
  EXPECT_EQ(model.survivor, 20_MiB);
  EXPECT_EQ(model.reason("tenuring_threshold"), "survivor_limit");
  EXPECT_EQ(model.policy.tenuring_threshold(), 6);
}

TEST(SizePolicy, MovesTheThresholdAwayFromTheCostlierCollection) {
  Model model{"-XX:InitialTenuringThreshold=3 -XX:MaxTenuringThreshold=4"};
  model.warm_up();
  const auto next = [&](Bytes overflowed = 0_B) {
    model.young(1000, 1, 1_MiB, overflowed);
    return model.policy.tenuring_threshold();
  };
  EXPECT_THAT((std::array{next(), next(), next()}), testing::ElementsAre(2, 1, 1));
  model.full(0, 1000);
  EXPECT_THAT((std::array{next(), next(), next(), next()}), testing::ElementsAre(2, 3, 4, 4));
  EXPECT_EQ(next(1_MiB), 3);
  EXPECT_EQ(model.reason("tenuring_threshold"), "survivor_overflow");
}

TEST(SizePolicy, LeavesTheThresholdOfAlwaysTenureAndNeverTenure) {
  for (const auto& [flags, threshold] : {std::pair{"-XX:+AlwaysTenure", 0U}, {"-XX:+NeverTenure", 16U}}) {
    Model model{flags};
    model.warm_up();
    model.young(1000, 1);
    EXPECT_EQ(model.policy.tenuring_threshold(), threshold);
  }
}

TEST(SizePolicy, LeavesRoomForTheNextPromotionWithinGivenFreeRatios) {
  EXPECT_EQ(Model{}.full(1000, 1, 200_MiB, 10_MiB), 306_MiB);
  EXPECT_EQ(Model{"-XX:MinHeapFreeRatio=50"}.full(1000, 1), 400_MiB);

  Model tight{"-XX:MinHeapFreeRatio=0 -XX:MaxHeapFreeRatio=20"};
  EXPECT_EQ(tight.full(1000, 1), 250_MiB);
  EXPECT_EQ(tight.reason("old"), "free_ratio");
  EXPECT_EQ(tight.young(10, 90) + tight.survivor * 2, 125_MiB);
}

TEST(SizePolicy, KeepsYoungToItsRatioOfOldUnderAMinimumFreeRatio) {
  Model model{"-XX:MinHeapFreeRatio=10"};
  const Bytes eden = model.young(90, 10);
  EXPECT_EQ(eden + model.survivor * 2, model.old / 2);
}

TEST(SizePolicy, LeavesTheOldRoomAloneWhileYoungPausesAreTooLong) {
  Model model{"-XX:MaxGCPauseMillis=10"};
  model.young(1000, 50);
  model.full(1000, 1);
  EXPECT_EQ(model.reason("old_room"), "young_pause");
}

TEST(SizePolicy, GrowsNoEdenThatCostsNothingEvenOnAClockThatStandsStill) {
  Model model;
  model.young(0, 0);
  model.full(10, 90);
  const Bytes before = model.eden;
  EXPECT_EQ(model.young(0, 0), before);
  EXPECT_EQ(model.reason("eden"), "throughput");
}

}  // namespace
}  // namespace gclab::test
