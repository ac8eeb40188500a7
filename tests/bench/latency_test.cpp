// Simple and metered latency, and their percentiles, from made-up requests.
#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include <gclab/bench/run/latency.hpp>

namespace gclab::bench {
namespace {

using Requests = std::vector<RequestLog::Request>;
using testing::ElementsAre;

/// The third meets a pause.
Requests with_a_pause(std::int64_t origin = 0) {
  Requests requests{{0, 1}, {1, 2}, {2, 13}, {13, 14}, {14, 15}, {15, 16}, {16, 17}, {17, 18}};
  for (auto& request : requests) request = {origin + request.start, origin + request.end};
  return requests;
}

auto near(const std::vector<double>& expected) {
  return testing::Pointwise(testing::DoubleNear(0.0005), expected);
}

/// Of 1 to `count` seconds, given in falling order.
LatencyDistribution seconds_up_to(int count) {
  std::vector<double> latencies(count);
  for (double& latency : latencies) latency = 1e9 * count--;
  return distribution_of(latencies);
}

TEST(Latency, SimpleChargesAPauseToOneRequest) {
  EXPECT_THAT(simple_latencies(with_a_pause()), ElementsAre(1, 1, 11, 1, 1, 1, 1, 1));
}

TEST(Latency, MeteredChargesItToThoseThatWouldHaveQueued) {
  for (const std::int64_t origin : {std::int64_t{0}, std::int64_t{1} << 62}) {
    EXPECT_THAT(metered_latencies(with_a_pause(origin), std::nullopt),
                near({1, 1, 11, 6.714, 5.286, 3.857, 2.429, 1}));
    EXPECT_THAT(metered_latencies(with_a_pause(origin), 24), near({1, 1, 11, 7.667, 7, 1, 1, 1}));
  }
}

TEST(Latency, MeteredIsSimpleForRequestsThatStartAloneOrAtOnce) {
  for (const auto window : {std::optional<std::int64_t>{}, std::optional<std::int64_t>{24}}) {
    EXPECT_THAT(metered_latencies(Requests{{5, 8}}, window), ElementsAre(3));
    EXPECT_THAT(metered_latencies(Requests{{5, 8}, {5, 6}, {5, 5}}, window), ElementsAre(3, 1, 0));
  }
}

TEST(Latency, TheMutatorsRequestsAreMergedByStart) {
  const Requests all = merge_by_start({{{1, 2}, {6, 12}}, {}, {{3, 6}, {4, 8}}, {{5, 10}}, {{2, 4}}});
  EXPECT_THAT(simple_latencies(all), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Latency, PercentilesAreByNearestRank) {
  const LatencyDistribution many = seconds_up_to(1001);
  EXPECT_THAT((std::vector{many.p50, many.p90, many.p99.value_or(0), many.p999.value_or(0), many.max}),
              ElementsAre(501, 901, 991, 1000, 1001));
  const LatencyDistribution one = seconds_up_to(1);
  EXPECT_THAT((std::vector{one.p50, one.p90, one.max}), ElementsAre(1, 1, 1));
}

TEST(Latency, AHighPercentileNeedsEnoughRequests) {
  EXPECT_EQ(seconds_up_to(99).p99, std::nullopt);
  EXPECT_EQ(seconds_up_to(100).p99, 99);
  EXPECT_EQ(seconds_up_to(999).p999, std::nullopt);
  EXPECT_EQ(seconds_up_to(1000).p999, 999);
}

TEST(Latency, ABucketHoldsItsUpperBoundAndAnOctaveHas32) {
  const auto bucket = [](double nanoseconds, std::uint64_t count) {
    return testing::FieldsAre(testing::DoubleEq(nanoseconds / 1e9), count);
  };
  EXPECT_THAT(distribution_of({1025, 0, 1024, 1, 1023}).histogram,
              ElementsAre(bucket(1, 2), bucket(1024, 2), bucket(1024 * std::exp2(1.0 / 32), 1)));
  std::vector<double> octave(1024);
  std::iota(octave.begin(), octave.end(), 1025);
  EXPECT_EQ(distribution_of(octave).histogram.size(), 32U);
}

TEST(RequestLog, ARequestStartsAsTheLastEndsUnlessItIsBegun) {
  RequestLog log{true};
  log.reserve(10);
  log.begin();
  log.end();
  log.end();
  const auto seen = std::chrono::steady_clock::now();
  while (std::chrono::steady_clock::now() == seen) continue;
  log.begin();
  log.end();

  const Requests requests = std::move(log).take();
  ASSERT_EQ(requests.size(), 3U);
  EXPECT_EQ(requests[1].start, requests[0].end);
  EXPECT_GT(requests[2].start, requests[1].end);
}

TEST(RequestLog, RefusesARequestWithNoStartOrNoRoom) {
  RequestLog log{true};
  log.reserve(1);
  EXPECT_THROW(log.end(), ConfigError);
  log.begin();
  log.end();
  EXPECT_THROW(log.end(), ConfigError);
}

TEST(RequestLog, OneThatIsNotEnabledGivesNoLatency) {
  RequestLog log{false};
  log.begin();
  log.end();
  EXPECT_FALSE(latency_of({log, log}));
}

}  // namespace
}  // namespace gclab::bench
