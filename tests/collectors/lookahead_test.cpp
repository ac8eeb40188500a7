// How far a worker prefetches, by the clusters that it has met.
#include <gtest/gtest.h>

#include <gclab/collectors/toolkit/trace/lookahead.hpp>

namespace gclab::test {
namespace {

class Lookahead : public testing::Test {
 protected:
  void trace(Bytes cluster, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) lookahead_.count_cluster();
    lookahead_.adapt(traced_ += cluster * count);
  }

  detail::Lookahead lookahead_;
  Bytes traced_;
};

TEST_F(Lookahead, FetchesNothingMoreForLoneObjects) {
  trace(40_B, 1000);
  EXPECT_EQ(lookahead_.reach(), 0_B);
  EXPECT_FALSE(lookahead_.expects_runs());
}

TEST_F(Lookahead, FollowsTheLatestClustersUpToItsLimit) {
  trace(320_B, 1000);
  EXPECT_EQ(lookahead_.reach(), 256_B);
  trace(900_B, 1000);
  EXPECT_EQ(lookahead_.reach(), 448_B);
  trace(128_B, 1000);
  EXPECT_EQ(lookahead_.reach(), 64_B);
  EXPECT_FALSE(lookahead_.expects_runs());
}

TEST_F(Lookahead, ExpectsRunsAgainWhenNothingIsFar) {
  trace(40_B, 1000);
  lookahead_.adapt(traced_ + 64_KiB);
  EXPECT_TRUE(lookahead_.expects_runs());
}

TEST_F(Lookahead, LeavesAloneAnObjectThatItMeetsOften) {
  const Ref popular = Ref::at({0x10'0000});
  EXPECT_FALSE(lookahead_.is_popular(popular));
  lookahead_.note_repeat(popular);
  for (std::size_t other = 1; other < 100; ++other) {
    EXPECT_FALSE(lookahead_.is_popular(Ref::at(popular.address() + 24_B * other)));
    EXPECT_TRUE(lookahead_.is_popular(popular));
  }
}

TEST_F(Lookahead, GathersSmallSamplesUntilTheySaySomething) {
  trace(320_B, 10);
  EXPECT_EQ(lookahead_.reach(), 0_B);
  for (int sample = 0; sample < 5; ++sample) trace(320_B, 10);
  EXPECT_EQ(lookahead_.reach(), 256_B);
}

}  // namespace
}  // namespace gclab::test
