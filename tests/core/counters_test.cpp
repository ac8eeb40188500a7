// Counters that jstat does not print, from hand-made events. tests/cli/jstat_test.py has the rest.
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <gclab/collectors/hotspot/counters/heap_counters.hpp>
#include <gclab/collectors/hotspot/logs/vocabulary.hpp>

namespace gclab::test {
namespace {

class HeapCountersTest : public testing::Test {
 protected:
  /// In MiB.
  static Span range(std::size_t start, std::size_t end) { return {{start << 20}, {end << 20}}; }

  /// Old is reserved up to `boundary`, and young from there to 64 MiB. The upper survivor is the from-space.
  static HeapUsage usage(std::size_t boundary) {
    const Span young = range(boundary, 64);
    return {{{SpaceRole::kEden, range(boundary, 56), young.start, young},
             {SpaceRole::kFrom, range(61, 64), range(61, 62).end, young},
             {SpaceRole::kTo, range(58, 60), range(58, 58).end, young},
             {SpaceRole::kOld, range(16, 20), range(16, 17).end, range(16, boundary)},
             {hotspot::kPermanent, range(4, 7), range(4, 6).end, range(4, 16)},
             {SpaceRole::kSharedReadOnly, range(1, 2), range(1, 2).end, range(1, 2)}}};
  }

  /// Of the counter whose name ends so. The value is the first aligned word after the name.
  std::uint64_t number(const std::string& name) const {
    const std::string_view all{reinterpret_cast<const char*>(counters_.bytes().data()),
                               counters_.bytes().size()};
    const std::string key = '.' + name + '\0';
    const std::size_t at = all.find(key);
    if (at == std::string_view::npos) throw std::invalid_argument{"no counter " + name};
    std::uint64_t value = 0;
    std::memcpy(&value, &all[align_up(Bytes{at + key.size()}, kWord).count], sizeof value);
    return value;
  }
  double mebibytes(const std::string& name) const { return static_cast<double>(number(name)) / (1 << 20); }

  detail::HeapCounters counters_{{.young_name = "PSScavenge", .eden_max = 14_MiB},
                                 usage(48),
                                 std::chrono::system_clock::time_point{std::chrono::seconds{5}}};
};

TEST_F(HeapCountersTest, GiveTheStartInMillisecondsSinceTheEpoch) {
  EXPECT_EQ(number("createVmBeginTime"), 5000U);
}

TEST_F(HeapCountersTest, ShowThePermanentGenerationUnderItsOldNameAndAsMetaspace) {
  for (const std::string prefix : {"generation.2.space.0.", "metaspace."}) {
    EXPECT_EQ(mebibytes(prefix + "used"), 2);
    EXPECT_EQ(mebibytes(prefix + "capacity"), 3);
    EXPECT_EQ(mebibytes(prefix + "maxCapacity"), 12);
  }
}

TEST_F(HeapCountersTest, NumberTheSurvivorsByAddressAndLeaveOutTheGapsBetweenSpaces) {
  EXPECT_EQ(mebibytes("generation.0.space.1.capacity"), 2);
  EXPECT_EQ(mebibytes("generation.0.space.2.capacity"), 3);
  EXPECT_EQ(mebibytes("generation.0.space.2.used"), 1);
  EXPECT_EQ(mebibytes("generation.0.capacity"), mebibytes("generation.0.space.0.capacity") + 5);
}

TEST_F(HeapCountersTest, FollowABoundaryThatAResizeMoves) {
  counters_.record(PauseEvent{.collections = {{.after = usage(48), .resized = usage(32)}}});

  EXPECT_EQ(mebibytes("generation.0.maxCapacity"), 32);
  EXPECT_EQ(mebibytes("generation.0.space.0.maxCapacity"), 24);
  EXPECT_EQ(mebibytes("generation.1.maxCapacity"), 16);
  EXPECT_EQ(mebibytes("generation.1.space.0.maxCapacity"), 16);
}

TEST_F(HeapCountersTest, GiveTheTimeOfASkippedCollectionToTheNext) {
  counters_.record(PauseEvent{
      .collections = {{.kind = CollectionKind::kYoung, .start_seconds = 1, .seconds = 2, .skipped = true},
                      {.kind = CollectionKind::kFull, .start_seconds = 3, .seconds = 4}}});

  EXPECT_EQ(number("collector.0.invocations"), 0U);
  EXPECT_EQ(number("collector.1.time"), 6'000'000'000U);
  EXPECT_EQ(number("collector.1.lastEntryTime"), 1'000'000'000U);
  EXPECT_EQ(number("collector.1.lastExitTime"), 7'000'000'000U);
}

TEST_F(HeapCountersTest, PublishWhatASizePolicyDecidedAndWhy) {
  const SizingReport sizing{
      SizingInputs{.young_cost = 0.25, .full_cost = 0.125, .survived = 5_MiB, .promoted = 6_MiB},
      {{"eden", 0, 7 << 20, ""}, {"survivor", 0, 4 << 20, ""}, {"tenuring_threshold", 7, 6, ""}}};

  counters_.record(PauseEvent{.collections = {{.after = usage(48), .sizing = sizing}}});

  EXPECT_EQ(mebibytes("policy.edenSize"), 7);
  EXPECT_EQ(mebibytes("policy.desiredSurvivorSize"), 4);
  EXPECT_EQ(number("policy.tenuringThreshold"), 6U);
  EXPECT_EQ(number("policy.minorGcCost"), 25U);
  EXPECT_EQ(number("policy.majorGcCost"), 12U);
  EXPECT_EQ(number("policy.mutatorCost"), 62U);
  EXPECT_EQ(mebibytes("policy.avgSurvivedPaddedAvg"), 5);
  EXPECT_EQ(mebibytes("policy.avgPromotedPaddedAvg"), 6);
}

}  // namespace
}  // namespace gclab::test
