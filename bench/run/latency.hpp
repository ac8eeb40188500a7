// The latency of a workload's requests. Simple latency is a request's end less its start, which hides the
// queue that a pause would build. Metered latency counts from when the request would have arrived, had
// arrivals been even, if that is earlier. docs/reference/workloads.md has the formula.
//
// Invariant: percentiles are exact, and a histogram's bounds are the same in every run.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <gclab/core/runtime/request_log.hpp>

namespace gclab::bench {

/// In seconds, by nearest rank. A percentile is null if too few requests tell it from the maximum.
struct LatencyDistribution {
  struct Bucket {
    double upper_bound;  ///< Inclusive: 2^(k/32) nanoseconds, for a whole k from 0.
    std::uint64_t count;
  };

  double p50 = 0;
  double p90 = 0;
  std::optional<double> p99;
  std::optional<double> p999;
  double max = 0;
  std::vector<Bucket> histogram;  ///< Ascending, and none is empty.
};

struct Latency {
  std::size_t count = 0;
  LatencyDistribution simple;
  LatencyDistribution metered_100ms;
  LatencyDistribution metered_full;
};

/// Of all the logs' requests together; null if there is none. It borrows 8 bytes for each.
std::optional<Latency> latency_of(std::vector<RequestLog> logs);
/// Of what such logs hold.
std::optional<Latency> latency_of_requests(std::vector<std::vector<RequestLog::Request>> runs);

// The steps of latency_of(), in nanoseconds. Requests are sorted by their start.

/// Each run is sorted already.
std::vector<RequestLog::Request> merge_by_start(std::vector<std::vector<RequestLog::Request>> runs);
std::vector<double> simple_latencies(std::span<const RequestLog::Request> requests);
/// Arrivals are evened out over `window` around each request, or without one over all of them.
std::vector<double> metered_latencies(std::span<const RequestLog::Request> requests,
                                      std::optional<std::int64_t> window);
/// Of at least one latency.
LatencyDistribution distribution_of(std::vector<double> latencies);

}  // namespace gclab::bench
