#include <fmt/core.h>

#include <gclab/core/detail/log/classic_log.hpp>
#include <gclab/core/detail/log/logs.hpp>
#include <gclab/core/detail/log/unified_log.hpp>

namespace gclab::detail {
namespace {

/// Nothing for 64-bit references, as in HotSpot.
std::string describe_compression(const HeapMemory& memory) {
  const ReferenceMode mode = memory.format().mode();
  if (mode == ReferenceMode::kWide) return {};
  const Span heap = memory.whole();
  const auto [base, shift] = memory.format().narrow();
  std::string guard;
  std::string encoding = mode == ReferenceMode::kUnscaled ? "32-bit" : "Zero based";
  if (mode == ReferenceMode::kHeapBased) {
    guard = fmt::format("Protected page at the reserved heap base: {:#018x} / {} bytes\n", base,
                        heap.start.bits - base);
    encoding = fmt::format("Non-zero based:{:#018x}", base);
  }
  if (shift != 0) encoding += fmt::format(", Oop shift amount: {}", shift);
  return fmt::format("{}heap address: {:#018x}, size: {} MB, Compressed Oops mode: {}\n", guard,
                     heap.start.bits, heap.size() / 1_MiB, encoding);
}

}  // namespace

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
  if (*flags.print_compressed_oops_mode)
    LogOutput{std::string{kStandardOutput}, options}.write(describe_compression(heap.memory));
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    logs.push_back(
        std::make_unique<UnifiedLog>(heap, flags.unified[index], style, clock, std::move(outputs[index])));
  }
  return logs;
}

}  // namespace gclab::detail
