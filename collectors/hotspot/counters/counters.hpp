// The sink that publishes a heap's figures in HotSpot's perf-data format. Without its flag there is none.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <gclab/core/plugin/collector.hpp>

namespace gclab::detail {

/// Null if the flags ask for no counters. Throws ConfigError if the file cannot be written.
std::unique_ptr<EventSink> open_counters(const ObserverSetup& sources);

}  // namespace gclab::detail
