// The sink that publishes a heap's figures in HotSpot's perf-data format. Without its flag there is none.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <gclab/core/collector.hpp>

namespace gclab::detail {

struct CounterSources {
  const HeapContext& heap;
  Clock::time_point born;  ///< When the events' clock started.
  HeapUsage initial;
  /// Waits for any pause to end, and holds off the next one while it hands Collector::sample_usage() to its
  /// argument. For a thread of the sink's own, until on_shutdown() returns.
  std::function<void(FunctionRef<void(const std::optional<HeapUsage>&)>)> sample;
  std::function<void(std::string_view)> on_failure;  ///< HeapOptions::on_log_failure.
};

/// Null if the flags ask for no counters. Throws ConfigError if the file cannot be written.
std::unique_ptr<EventSink> open_counters(CounterSources sources);

}  // namespace gclab::detail
