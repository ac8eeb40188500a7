#include <gclab/core/detail/log/classic_log.hpp>
#include <gclab/core/detail/log/logs.hpp>
#include <gclab/core/detail/log/unified_log.hpp>

namespace gclab::detail {

std::vector<std::unique_ptr<EventSink>> open_logs(const HeapContext& heap, const HeapOptions& options,
                                                  const LogStyle& style, Clock::time_point born) {
  const LogFlags& flags = heap.flags.get<LogFlags>();
  const LogClock clock{born};
  std::vector<std::unique_ptr<EventSink>> logs;
  if (ClassicLog::is_wanted(flags)) {
    const std::string path =
        flags.file.empty() ? std::string{kStandardOutput} : expand_file_pattern(flags.file, "pid", clock);
    logs.push_back(std::make_unique<ClassicLog>(heap.flags, style, clock, LogOutput{path, options}));
  }

  // Every file is open before the first line is written, so a refused heap has logged nothing.
  std::vector<LogOutput> outputs;
  outputs.reserve(flags.unified.size());
  for (const XlogOutput& wanted : flags.unified) {
    outputs.emplace_back(expand_file_pattern(wanted.path, "", clock), options);
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    logs.push_back(
        std::make_unique<UnifiedLog>(heap, flags.unified[index], style, clock, std::move(outputs[index])));
  }
  return logs;
}

}  // namespace gclab::detail
