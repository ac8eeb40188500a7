// The sinks that a heap's log flags ask for. Without such a flag there are none, and a pause pays nothing.
#pragma once

#include <memory>
#include <vector>

#include <gclab/core/collector.hpp>
#include <gclab/core/heap.hpp>

namespace gclab::detail {

/// `born` is when the events' clock started. Throws ConfigError if a file cannot be written.
std::vector<std::unique_ptr<EventSink>> open_logs(const HeapContext& heap, const HeapOptions& options,
                                                  const LogStyle& style, Clock::time_point born);

}  // namespace gclab::detail
