// The search for a minimum heap and its multiples, without running a process.
#include <gmock/gmock.h>

#include <gclab/bench/study/heap_search.hpp>

namespace gclab::bench::study {
namespace {

using testing::ElementsAre;

TEST(HeapSearch, DoublesAndThenBisectsToAGrain) {
  std::vector<std::size_t> probes;
  const auto minimum = search_minimum(1_GiB, [&](Bytes heap) {
    probes.push_back(heap / 1_MiB);
    return heap >= 45_MiB;
  });

  EXPECT_THAT(probes, ElementsAre(8, 16, 32, 64, 48, 40, 44, 46));
  EXPECT_EQ(minimum, 46_MiB);
}

TEST(HeapSearch, EndsWithinAGrainOrAHundredthOfAnyMinimum) {
  for (Bytes needed = 1_MiB; needed <= 3000_MiB; needed += 7_MiB) {
    const Bytes found = search_minimum(3001_MiB, [&](Bytes heap) { return heap >= needed; }).value_or(0_B);
    ASSERT_GE(found, needed);
    ASSERT_LT(found - needed, std::max(kHeapGrain, found / 100));
  }
}

TEST(HeapSearch, GivesUpAtTheLimit) {
  EXPECT_FALSE(search_minimum(101_MiB, [](Bytes heap) { return heap > 100_MiB; }));
}

TEST(HeapSearch, AMultipleRoundsUpToAGrain) {
  EXPECT_EQ(multiple_of(46_MiB, 1.25), 58_MiB);
  EXPECT_EQ(multiple_of(46_MiB, 1.5), 70_MiB);
  EXPECT_EQ(multiple_of(46_MiB, 2), 92_MiB);
  EXPECT_EQ(multiple_of(100_MiB, 1.1), 110_MiB);
}

TEST(HeapSearch, StartsJustAboveTheLiveDataButDoesNotTrustIt) {
  for (const Bytes needed : {12_MiB, 44_MiB, 90_MiB}) {
    std::vector<Bytes> tried;
    const auto passes = [&](Bytes heap) { return tried.emplace_back(heap) >= needed; };

    EXPECT_EQ(search_minimum(1_GiB, passes, 40_MiB), needed);
    EXPECT_EQ(tried.front(), 50_MiB);
  }
}

}  // namespace
}  // namespace gclab::bench::study
