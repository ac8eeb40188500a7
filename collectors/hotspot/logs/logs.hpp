// The sinks that a heap's log flags ask for. Without such a flag there are none, and a pause pays nothing.
#pragma once

#include <memory>
#include <vector>

#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/core/runtime/heap.hpp>

namespace gclab::detail {

/// Logs that are open but have not begun, so that a heap which is then refused leaves earlier ones alone.
class PendingLogs {
 public:
  /// Throws ConfigError if a file cannot be written.
  PendingLogs(HeapContext& heap, const HeapOptions& options);

  std::vector<std::unique_ptr<EventSink>> begin(const LogStyle& given) &&;

 private:
  const HeapContext& heap_;
  LogClock clock_;
  LogOutput standard_;
  std::vector<std::shared_ptr<LogOutput>> outputs_;  ///< As files_of_logs(). Logs in one file share one.
};

/// Does once what a new heap does to earlier logs, for heaps that will have HeapOptions::append_to_logs.
/// Throws ConfigError if a file cannot be written.
GCLAB_API void set_earlier_logs_aside(const LogFlags& flags, Warnings& warnings);

}  // namespace gclab::detail
