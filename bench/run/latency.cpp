#include <algorithm>
#include <cmath>

#include <gclab/bench/run/latency.hpp>

namespace gclab::bench {
namespace {

constexpr double kNanosecondsPerSecond = 1e9;
constexpr std::int64_t kMeteringWindow = 100'000'000;
constexpr int kBucketsPerOctave = 32;

std::vector<LatencyDistribution::Bucket> histogram_of(std::span<const double> latencies) {
  std::vector<std::uint64_t> counts(64 * kBucketsPerOctave);  // A latency has at most 63 bits.
  for (const double latency : latencies)
    ++counts[static_cast<std::size_t>(std::ceil(kBucketsPerOctave * std::log2(std::max(latency, 1.0))))];

  std::vector<LatencyDistribution::Bucket> histogram;
  for (std::size_t bucket = 0; bucket < counts.size(); ++bucket) {
    if (counts[bucket] == 0) continue;
    const double bound = std::exp2(static_cast<double>(bucket) / kBucketsPerOctave);
    histogram.push_back({bound / kNanosecondsPerSecond, counts[bucket]});
  }
  return histogram;
}

}  // namespace

std::vector<RequestLog::Request> merge_by_start(std::vector<std::vector<RequestLog::Request>> runs) {
  if (runs.size() == 1) return std::move(runs.front());
  std::vector<std::size_t> offsets{0};
  for (const auto& run : runs) offsets.push_back(offsets.back() + run.size());
  std::vector<RequestLog::Request> all;
  all.reserve(offsets.back());
  for (auto& run : runs) {
    const auto freed_once_copied = std::move(run);
    all.insert(all.end(), freed_once_copied.begin(), freed_once_copied.end());
  }

  const auto at = [&](std::size_t run) { return all.data() + offsets[std::min(run, runs.size())]; };
  for (std::size_t half = 1; half < runs.size(); half *= 2) {
    for (std::size_t run = 0; run < runs.size(); run += 2 * half) {
      std::inplace_merge(at(run), at(run + half), at(run + 2 * half),
                         [](const auto& one, const auto& other) { return one.start < other.start; });
    }
  }
  return all;
}

std::vector<double> simple_latencies(std::span<const RequestLog::Request> requests) {
  std::vector<double> latencies;
  latencies.reserve(requests.size());
  for (const auto& [start, end] : requests) latencies.push_back(static_cast<double>(end - start));
  return latencies;
}

std::vector<double> metered_latencies(std::span<const RequestLog::Request> requests,
                                      std::optional<std::int64_t> window) {
  std::vector<double> latencies = simple_latencies(requests);
  // The two requests between which arrivals are evened out. Neither ever moves back.
  std::size_t first = 0;
  std::size_t last = window ? 0 : requests.size() - 1;
  for (std::size_t own = 0; own < requests.size(); ++own) {
    const std::int64_t start = requests[own].start;
    if (window) {
      while (2 * (start - requests[first].start) > *window) ++first;
      while (last + 1 < requests.size() && 2 * (requests[last].start - start) < *window) ++last;
    }
    if (first == last) continue;
    // Times count from the first's start, since a double cannot hold the clock's own to a nanosecond.
    const auto span = static_cast<double>(requests[last].start - requests[first].start);
    const double arrival = static_cast<double>(own - first) * span / static_cast<double>(last - first);
    latencies[own] += std::max(0.0, static_cast<double>(start - requests[first].start) - arrival);
  }
  return latencies;
}

LatencyDistribution distribution_of(std::vector<double> latencies) {
  // Ranks are asked for in rising order, so each search leaves out what lies below the last.
  auto unsettled = latencies.begin();
  const auto at_permille = [&](std::size_t permille) {
    const auto ranked = latencies.begin() + ((latencies.size() * permille + 999) / 1000 - 1);
    std::nth_element(unsettled, ranked, latencies.end());
    unsettled = ranked;
    return *ranked / kNanosecondsPerSecond;
  };
  LatencyDistribution distribution{.histogram = histogram_of(latencies)};
  distribution.p50 = at_permille(500);
  distribution.p90 = at_permille(900);
  if (latencies.size() >= 100) distribution.p99 = at_permille(990);
  if (latencies.size() >= 1000) distribution.p999 = at_permille(999);
  distribution.max = at_permille(1000);
  return distribution;
}

std::optional<Latency> latency_of(std::vector<RequestLog> logs) {
  std::vector<std::vector<RequestLog::Request>> runs;
  runs.reserve(logs.size());
  for (RequestLog& log : logs) runs.push_back(std::move(log).take());
  return latency_of_requests(std::move(runs));
}

std::optional<Latency> latency_of_requests(std::vector<std::vector<RequestLog::Request>> runs) {
  const std::vector<RequestLog::Request> requests = merge_by_start(std::move(runs));
  if (requests.empty()) return std::nullopt;
  // A statement each, so that one's latencies are freed before the next's are made.
  Latency latency{.count = requests.size()};
  latency.simple = distribution_of(simple_latencies(requests));
  latency.metered_100ms = distribution_of(metered_latencies(requests, kMeteringWindow));
  latency.metered_full = distribution_of(metered_latencies(requests, std::nullopt));
  return latency;
}

}  // namespace gclab::bench
